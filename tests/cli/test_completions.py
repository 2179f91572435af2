"""The completions that --describe prints, in real shells."""

import shutil
import subprocess
from pathlib import Path

import pytest

# zsh completes only in its line editor, so a second one runs on a terminal. With menus on, a Tab takes the
# first match.
ZSH = r"""
zmodload zsh/zpty
zpty editor zsh -f
zpty -w editor 'fpath=($PWD $fpath); autoload -U compinit; compinit -u -D; setopt menu_complete no_auto_list'
zpty -w editor 'rankcover() { print -r -- $@[-1] >>completed }; print rea""dy'
zpty -r editor output '*ready*'
for line; do
  zpty -w editor "rankcover $line"$'\t'
  zpty -w editor 'print do""ne'
  zpty -r editor output '*done*'
done
cat completed
"""
FISH = 'source _rankcover; for line in $argv; echo (complete -C "rankcover $line" | cut -f1)[1]; end'

COMPLETED = {
    "gr": "graph",
    "--vers": "--version",
    "--describe fi": "fish",
    "graph --metr": "--metric",
    "graph --metric hav": "haversine",
    "graph --metric=cos": "--metric=cosine",
    "graph first.npy poi": "points.npy",
    "graph --checkpoint poi": "points.npy",
    "graph -o sample poi": "points.npy",
    "sweep --index kd --ind": "--index",
    "sample bl": "blobs",
    "label --method sw": "sw-kprop",
}
NOT_COMPLETED = ["graph -k poi", "graph --columns poi", "graph build --sha"]


@pytest.mark.parametrize(
    "shell", [["zsh", "-fc", ZSH, "zsh"], ["fish", "--no-config", "-c", FISH, "--"]], ids=["zsh", "fish"]
)
def test_commands_options_choices_and_files_complete(rankcover, shell, monkeypatch):
    if not shutil.which(shell[0]):
        pytest.skip(f"needs {shell[0]}: run launch/install-deps test")
    monkeypatch.setenv("HOME", str(Path.cwd()))
    monkeypatch.setenv("TERM", "vt100")
    Path("_rankcover").write_text(rankcover.run("--describe", shell[0]).stdout)
    Path("points.npy").touch()
    lines = [*COMPLETED, *NOT_COMPLETED]
    words = subprocess.check_output([*shell, *lines], text=True, timeout=60).splitlines()
    # zsh goes on to the = of an option's value, and fish prints nothing where it has no match.
    found = {line: word.rstrip("=") or line.split()[-1] for line, word in zip(lines, words, strict=True)}
    assert found == COMPLETED | {line: line.split()[-1] for line in NOT_COMPLETED}
