"""These tests are for an installed package. `tests/install/run wheel` builds one and runs them."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

BINARY = Path(os.environ.get("RANKCOVER", Path(__file__).parents[2] / "build/rankcover")).resolve()


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class CommandLine:
    def run(self, *arguments):
        subprocess.run([BINARY, *map(str, arguments), "--quiet"], check=True, timeout=60)

    def results(self, *arguments):
        """The arrays of the .npz that a command writes, in the module's order."""
        self.run(*arguments, "-o", "out.npz")
        with np.load("out.npz") as arrays:
            return tuple(arrays[name] for name in ("indices", "distances", "indptr") if name in arrays)

    def save(self, data, stem):
        if isinstance(data, list):
            Path(f"{stem}.txt").write_text("".join(f"{line}\n" for line in data), encoding="utf-8")
            return f"{stem}.txt"
        if scipy.sparse.issparse(data):
            scipy.sparse.save_npz(f"{stem}.npz", data)
            return f"{stem}.npz"
        np.save(f"{stem}.npy", data)
        return f"{stem}.npy"

    def flags(self, options):
        flags = []
        for name, value in options.items():
            flags.append("--" + name.replace("_", "-"))
            if value is not True:
                flags.append(",".join(map(str, value)) if isinstance(value, list) else value)
        return flags


@pytest.fixture
def command_line():
    return CommandLine()
