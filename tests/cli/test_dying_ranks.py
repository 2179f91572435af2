"""A rank that dies or fails ends the job promptly, and leaves no part of the output."""

import os
import re
import signal
from pathlib import Path

import pytest
from background import has_open, started

import samples
from harness import save

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("death", [signal.SIGKILL, signal.SIGSEGV], ids=lambda death: death.name)
def test_a_dead_rank(rankcover, death):
    data = save(samples.gaussian(400_000, 12))
    Path("graph.ibin").write_text("an earlier result")
    with started("graph", data, "-k", 10, "-o", "graph.ibin", "--quiet", "--threads", 1, ranks=3) as job:
        job.wait_until(lambda: sum(has_open(pid, ".graph.ibin") for pid in job.ranks()) == 3, "all write")
        os.kill(job.ranks()[1], death)
        code, messages = job.end(seconds=15)
    assert code == 128 + death
    if death == signal.SIGSEGV:
        assert re.fullmatch(r"rankcover: rank 1 on \S+: crashed with SIGSEGV\n", messages)
    assert sorted(path.name for path in Path().iterdir()) == [data, "graph.ibin"]
    assert Path("graph.ibin").read_text() == "an earlier result"


def test_ranks_that_run_out_of_memory_together_print_one_line(rankcover):
    data = save(samples.gaussian(100_000, 2))
    limit = ("prlimit", "--data=200000000")
    result = rankcover.attempt("graph", data, "-k", 2000, "-o", "graph.ibin", ranks=3, wrapper=limit)
    assert result.returncode == 1
    assert re.fullmatch(r"rankcover: rank \d on \S+: out of memory.*\n", result.stderr)
    assert [path.name for path in Path().iterdir()] == [data]
