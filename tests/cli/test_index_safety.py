"""A saved index survives kills, full disks and other writers, and damage to it is noticed."""

import os
import select
import shutil
import signal
import subprocess
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from indexes import answer_bytes, ask, info, manifest, write_ids

import oracle
import samples
import writers
from harness import _ENVIRONMENT, BINARY, TIMEOUT_SECONDS, folder_contents, save

COUNTS = samples.word_counts(90)
BUILD = "build first.svm --metric cosine --tfidf --index cover --shards 2 -o index"


@pytest.fixture(scope="session")
def interrupter(tmp_path_factory):
    library = tmp_path_factory.mktemp("interrupt") / "interrupt.so"
    source = Path(__file__).with_name("interrupt.c")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library], check=True, timeout=TIMEOUT_SECONDS)
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0"}


@pytest.fixture
def built(rankcover):
    """An index with every kind of file."""
    writers.write_libsvm("first.svm", COUNTS[:60])
    writers.write_libsvm("more.svm", COUNTS[60:])
    write_ids(range(0, 60, 5))
    rankcover.run(*BUILD.split())


def state(rankcover):
    return answer_bytes(rankcover, "index", "more.svm", "--radius", 2) if Path("index").exists() else None


def stray_files():
    named = {
        "manifest.json",
        manifest()["shared"]["file"],
        *(shard["file"] for shard in manifest()["shards"]),
    }
    return [path for path in Path("index").iterdir() if path.name not in named] + list(Path().glob(".*"))


@pytest.mark.usefixtures("built")
@pytest.mark.parametrize("how", ["kill", "full"])
@pytest.mark.parametrize(
    ("command", "exists"),
    [
        pytest.param("add index more.svm", True, id="add"),
        pytest.param("remove index ids.txt", True, id="remove", marks=pytest.mark.slow),
        pytest.param(BUILD.replace("first", "more"), True, id="rebuild", marks=pytest.mark.slow),
        pytest.param(BUILD, False, id="build", marks=pytest.mark.slow),
    ],
)
def test_a_writer_stopped_at_any_step_leaves_the_old_index_or_the_new(
    rankcover, interrupter, how, command, exists
):
    def restore():
        shutil.rmtree("index", ignore_errors=True)
        if exists:
            shutil.copytree("original", "index")

    def attempt(step):
        return rankcover.attempt(
            *command.split(), env=interrupter | {"INTERRUPT_BY": how, "INTERRUPT_AT": str(step)}
        )

    Path("index").rename("original")
    restore()
    old = state(rankcover)
    rankcover.run(*command.split())
    new = state(rankcover)
    outcomes = []
    for step in count(1):
        restore()
        result = attempt(step)
        if result.returncode == 0:
            break
        outcomes.append([old, new].index(state(rankcover)))
        if how == "full":
            assert result.returncode == 1
            assert "No space left" in result.stderr
            assert ("the change is made" in result.stderr) == (outcomes[-1] == 1)
        else:
            assert result.returncode == -signal.SIGKILL
        if outcomes[-1] == 0:
            assert how == "kill" or not (stray_files() if exists else list(Path().glob(".*")))
            assert attempt(10**6).returncode == 0
            assert not stray_files()
    assert state(rankcover) == new
    assert outcomes == sorted(outcomes)
    assert outcomes.count(0) > 12
    assert outcomes.count(1) > 0


@pytest.mark.usefixtures("built")
def test_a_failed_write_on_several_ranks_leaves_everything_as_it_was(rankcover):
    before = folder_contents()
    # Open MPI's shared memory is a file too.
    limited = {
        "wrapper": ["prlimit", "--fsize=4000"],
        "env": {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo", "PMIX_MCA_gds": "hash"},
    }
    result = rankcover.attempt("add", "index", "more.svm", ranks=2, **limited)
    assert result.returncode == 1
    assert "File too large" in result.stderr
    assert folder_contents() == before


@contextmanager
def started(*arguments, env=None):
    command = [BINARY, *map(str, arguments)]
    environment = os.environ | _ENVIRONMENT | (env or {})
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def paused_at_its_first_shard(interrupter, *arguments):
    with started(*arguments, env=interrupter | {"INTERRUPT_BY": "stop"}) as process:
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        yield process


def assert_waiting(process):
    assert select.select([process.stderr], [], [], TIMEOUT_SECONDS)[0]
    assert "Waiting" in process.stderr.readline()


def finish(*processes):
    for process in processes:
        process.send_signal(signal.SIGCONT)
        assert process.wait(TIMEOUT_SECONDS) == 0, process.stderr.read()


@pytest.mark.usefixtures("built")
def test_a_second_writer_waits_and_a_reader_does_not(rankcover, interrupter):
    old = state(rankcover)
    with (
        paused_at_its_first_shard(interrupter, "add", "index", "more.svm") as first,
        started("remove", "index", write_ids([0, 89])) as second,
    ):
        assert_waiting(second)
        assert state(rankcover) == old
        finish(first, second)
    assert info(rankcover)["rows"] == 88
    assert not stray_files()


@pytest.mark.usefixtures("built")
def test_two_builds_of_a_new_folder_take_turns(rankcover, interrupter):
    shutil.rmtree("index")
    with (
        paused_at_its_first_shard(interrupter, *BUILD.split()) as first,
        started(*BUILD.replace("first", "more").split()) as second,
    ):
        assert_waiting(second)
        finish(first, second)
    assert info(rankcover)["rows"] == 30
    assert not stray_files()


@pytest.mark.usefixtures("built")
def test_a_reader_that_a_writer_overtakes_sees_the_new_index(rankcover, interrupter):
    arguments = "query", "index", "more.svm", "--radius", 2, "-o", "overtaken.csv"
    with paused_at_its_first_shard(interrupter, *arguments) as reader:
        rankcover.run("add", "index", "more.svm")
        finish(reader)
    assert Path("overtaken.csv").read_bytes() == state(rankcover)


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


@pytest.mark.usefixtures("built")
@pytest.mark.parametrize("pattern", ["manifest.json", "shared.*", "shard-0000.*", "shard-0001.*"])
def test_damage_to_any_file_is_refused(rankcover, pattern):
    (file,) = Path("index").glob(pattern)
    sound = file.read_bytes()
    places = np.linspace(0, len(sound) - 1, 9, dtype=int).tolist()
    damaged = [
        b"",
        sound[: len(sound) // 2],
        sound[:-1],
        sound + b"\n",
        *(flipped(sound, at) for at in places),
    ]
    query = "query", "index", "more.svm", "-k", 1, "-o", "out.npz"
    for content in damaged:
        file.write_bytes(content)
        rankcover.refuses(*query, naming=[file.name])
    rankcover.refuses("info", "index", naming=[file.name, "altered"])
    rankcover.refuses("add", "index", "more.svm", naming=[file.name])
    file.unlink()
    rankcover.refuses(*query, naming=[file.name])
    rankcover.run(*BUILD.split())
    assert not stray_files()


@pytest.mark.usefixtures("built")
def test_damage_is_refused_on_another_rank_count(rankcover):
    (file,) = Path("index").glob("shard-0001.*")
    file.write_bytes(flipped(file.read_bytes(), -100))
    rankcover.refuses("query", "index", "more.svm", "-k", 1, "-o", "out.npz", naming=[file.name], ranks=3)


@pytest.mark.usefixtures("built")
@pytest.mark.parametrize(
    ("before", "after", "naming"),
    [
        ('"version": 1', '"version": 2', ["newer", "version 2"]),
        ('"rows": 60', '"rows": 6000000000000', ["altered"]),
        ("cosine", "angle", ["altered"]),
        ('"seed": 0', '"seed": ' + "[" * 100_000 + "]" * 100_000, ["altered"]),
    ],
    ids=["version", "rows", "metric", "nesting"],
)
def test_an_edited_manifest_is_refused(rankcover, before, after, naming):
    file = Path("index/manifest.json")
    file.write_text(file.read_text().replace(before, after))
    rankcover.refuses("query", "index", "more.svm", "-k", 1, "-o", "out.npz", naming=naming)


def test_build_replaces_only_an_index(rankcover):
    save([1, 2, 3])
    for path in ("file", "notes/todo.txt", "site/manifest.json"):
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text('{"name": "mine"}')
        rankcover.refuses("build", "data.npy", "-o", Path(path).parts[0], naming=["not an index"])
    rankcover.refuses("build", "data.npy", "-o", "no/such/folder", naming=["no/such/folder"])
    Path("index").mkdir()
    rankcover.run("build", "data.npy", "-o", "index/")
    Path("index/notes.txt").write_text("mine")
    rankcover.run("build", save([1, 2]), "-o", "index")
    assert info(rankcover)["rows"] == 2
    assert Path("index/notes.txt").read_text() == "mine"


# The folders in version1/ were built from these rows with these options and two shards, and then lost the
# ids 0, 10, 20 and so on. Later versions must open them: never make them again.
KEPT_ROWS = (np.arange(400)[:, None] ** [1, 2, 3] % [101, 103, 307] + 1).astype(float)
KEPT_INDEXES = {
    "kd": ("--index kd", oracle.euclidean),
    "cover": ("--index cover --metric manhattan", lambda rows: oracle.minkowski(rows, 1)),
    "rct": ("--index rct", oracle.euclidean),
    "lsh": ("--index lsh:tables=4", oracle.euclidean),
    "inverted": ("--tfidf", lambda rows: oracle.euclidean(oracle.tfidf(rows))),
}


@pytest.mark.parametrize("name", KEPT_INDEXES)
def test_an_index_of_format_version_1_opens_and_changes(rankcover, name):
    shutil.copytree(Path(__file__).with_name("version1") / name, "index")
    write = writers.write_scipy if name == "inverted" else lambda file, rows: save(rows, file)
    file = "rows.npz" if name == "inverted" else "rows.npy"
    write(file, KEPT_ROWS[10:30])
    distances = KEPT_INDEXES[name][1](KEPT_ROWS)[10:30]
    expected = np.sort(np.delete(distances, np.s_[::10], axis=1))[:, :5]
    np.testing.assert_allclose(
        ask(rankcover, "index", file, "-k", 5, "--recall", 1).distances, expected, atol=1e-12
    )
    rankcover.run("add", "index", file)
    assert ask(rankcover, "index", file, "-k", 1).ids[::10, 0].tolist() == [400, 410]
