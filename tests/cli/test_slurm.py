"""launch/graph.sbatch under real SLURM daemons."""

import json
from pathlib import Path

import pytest
from background import holds_work, wait_until
from slurm import slurm_cluster

import samples
from harness import BINARY, save

pytestmark = pytest.mark.slow

SCRIPT = Path(__file__).parents[2] / "launch/graph.sbatch"


@pytest.fixture(scope="module")
def slurm():
    with slurm_cluster() as cluster:
        yield cluster


@pytest.fixture(params=["mpirun", "srun"])
def submit(request, slurm, rankcover):
    def submit(*arguments):
        allocation = ("--ntasks=2", "--cpus-per-task=1", "--mem-per-cpu=300M", "--output=log")
        chosen = {"RANKCOVER_LAUNCHER": request.param}
        # The script finds its own checkout's program by itself.
        if (SCRIPT.parents[1] / "build/rankcover").resolve() == BINARY:
            chosen["RANKCOVER"] = ""
        return slurm.run("sbatch", "--parsable", *allocation, SCRIPT, *arguments, **chosen)

    return submit


def test_a_warned_job_requeues_itself_and_resumes(rankcover, slurm, submit):
    data = save(samples.gaussian(150_000, 8), "my data.npy")
    job = submit(data, "-k", 5, "-o", "my graph.ibin", "--checkpoint-every", 0, "--stats", "stats.json")
    wait_until(lambda: holds_work("my graph.ibin.checkpoint"), "work is saved")
    # This is the signal that comes before the time limit.
    slurm.run("scancel", "--batch", "--signal=USR1", job)
    assert slurm.wait_for_end(job) == ("COMPLETED", 0), Path("log").read_text()
    assert slurm.field(job, "RestartCnt") == "1"
    assert "stopped with a checkpoint" in Path("log").read_text()
    stats = json.loads(Path("stats.json").read_text())
    assert stats["resumed_rows"] > 0
    assert [rank["threads"] for rank in stats["ranks"]] == [1, 1]
    assert not Path("my graph.ibin.checkpoint").exists()
    assert Path("my graph.ibin").read_bytes() == rankcover.graph_bytes(data, "-k", 5, output="plain.ibin")


def test_a_job_too_large_for_its_allocation_fails_and_is_not_requeued(slurm, submit):
    job = submit(save(samples.gaussian(200_000, 2)), "-k", 20_000, "-o", "graph.ibin")
    assert slurm.wait_for_end(job) == ("FAILED", 2), Path("log").read_text()
    assert Path("log").read_text().count("the budget is 300M") == 1
    assert sorted(path.name for path in Path().iterdir()) == ["data.npy", "log"]
