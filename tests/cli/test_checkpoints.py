"""Jobs that are stopped or killed, and resumed."""

import fcntl
import json
import os
import shutil
import signal
from pathlib import Path

import pytest
from background import has_open, holds_work, started, wait_until

import samples
from harness import save

pytestmark = pytest.mark.slow

SAVING = ("--checkpoint", "saved", "--checkpoint-every", 0, "--threads", 1)
JOB = ("graph", "data.npy", "-k", 5, "-o", "graph.ibin", *SAVING)


@pytest.fixture
def data(rankcover):
    """About a second of searching."""
    return save(samples.gaussian(150_000, 8))


def stop(job=JOB, ranks=1):
    with started(*job, ranks=ranks) as running:
        running.wait_until(lambda: holds_work("saved"), "work is saved")
        running.process.send_signal(signal.SIGUSR1)
        code, messages = running.end()
    assert code == 75, messages
    assert "resume" in messages.splitlines()[-1]
    assert not Path("graph.ibin").exists()


def expect_resumed(rankcover, expected, job=JOB, ranks=1):
    stats = json.loads(rankcover.run(*job, "--json", ranks=ranks).stdout)
    assert Path("graph.ibin").read_bytes() == expected
    assert {path.name for path in Path().iterdir()} == {"data.npy", "graph.ibin", "plain.ibin"}
    return stats


@pytest.mark.parametrize(("before", "after"), [(1, 3), (2, 1)])
def test_sigusr1_stops_and_any_rank_count_resumes(rankcover, data, before, after):
    expected = rankcover.graph_bytes(data, "-k", 5, output="plain.ibin")
    stop(ranks=before)
    assert expect_resumed(rankcover, expected, ranks=after)["resumed_rows"] > 0


def test_kills_of_a_rank_and_of_mpirun(rankcover, data):
    expected = rankcover.graph_bytes(data, "-k", 5, output="plain.ibin")
    for attempt, victim in enumerate([1, 0, "mpirun"]):
        with started(*JOB, ranks=2) as job:
            job.wait_until(lambda n=attempt: len(list(Path("saved").glob("*.rows.*.0"))) > n, "more is saved")
            ranks = job.ranks()
            os.kill(job.process.pid if victim == "mpirun" else ranks[victim], signal.SIGKILL)
            assert job.end(seconds=20)[0] != 0
    # Ranks outlive mpirun by a moment, and may finish in it.
    wait_until(lambda: not any(has_open(pid, "saved") for pid in ranks), "the ranks let go of the checkpoint")
    finished = Path("graph.ibin").exists()
    assert not finished or Path("graph.ibin").read_bytes() == expected
    assert expect_resumed(rankcover, expected, ranks=2)["resumed_rows"] > 0 or finished


def test_descent_resumes_on_the_same_rank_count_only(rankcover):
    options = ("-k", 10, "--index", "descent")
    data = save(samples.gaussian(10_000, 24))
    expected = rankcover.graph_bytes(data, *options, output="plain.ibin", ranks=2)
    job = ("graph", data, *options, "-o", "graph.ibin", *SAVING)
    stop(job, ranks=2)
    assert Path("saved/rankcover.round").exists()
    rankcover.refuses(*job, ranks=3, naming=["saved", "rank count", 2, 3])
    expect_resumed(rankcover, expected, job, ranks=2)


def test_other_work_is_refused(rankcover, data):
    stop()
    rankcover.refuses("graph", data, "-k", 6, "-o", "graph.ibin", *SAVING, naming=["saved", "-k 5", "-k 6"])
    rankcover.refuses(*JOB, "--metric", "cosine", ranks=2, naming=["saved", "--metric"])
    rankcover.refuses(*JOB, "--include-self", naming=["--include-self"])
    changed = samples.gaussian(150_000, 8)
    changed[[7, 100_000]] = changed[[100_000, 7]]
    save(changed)
    rankcover.refuses(*JOB, naming=["saved", data, "changed"])
    Path("saved/rankcover.job").write_bytes(b"junk")
    rankcover.refuses(*JOB, naming=["saved", "damaged"])


def test_a_job_waits_for_one_that_finishes_and_removes_the_folder(rankcover):
    save(samples.gaussian(500, 3))
    Path("saved").mkdir()
    with Path("saved/rankcover.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with started(*JOB) as job:
            job.wait_until(lambda: has_open(job.process.pid, "rankcover.lock"), "it waits")
            shutil.rmtree("saved")
            fcntl.flock(lock, fcntl.LOCK_UN)
            code, messages = job.end()
    assert code == 0, messages


def test_only_the_checkpoint_is_removed_from_its_folder(rankcover):
    Path("saved").mkdir()
    Path("saved/notes.txt").write_text("mine")
    rankcover.graph(save(samples.gaussian(500, 3)), "-k", 3, *SAVING)
    assert [path.name for path in Path("saved").iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("options", "naming"),
    [
        (("-k", 3, "--checkpoint-every", 5), ["--checkpoint"]),
        (("-k", 3, "--checkpoint", "saved", "--checkpoint-every", -1), ["--checkpoint-every"]),
        (("-k", 3, "--checkpoint", "data.npy"), ["--checkpoint", "data.npy"]),
        (("-k", 500, "--checkpoint", "saved"), ["k", 500]),
    ],
)
def test_refusals_leave_no_checkpoint(rankcover, options, naming):
    rankcover.refuses_graph(save(samples.gaussian(500, 3)), *options, naming=naming)
