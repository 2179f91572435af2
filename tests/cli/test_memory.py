"""--memory, the limits that stand in for it, and --dry-run."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import samples
from harness import folder_contents, save

MEBIBYTE = 1 << 20


def plan_of(rankcover, data, *arguments, **options):
    result = rankcover.run("graph", data, *arguments, "-o", "graph.npz", "--dry-run", "--json", **options)
    return json.loads(result.stdout)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("points", "question"),
    [
        (samples.clusters(100_000, 3), ("-k", 100)),
        (np.sort(samples.clusters(60_000, 2), axis=0), ("-k", 150)),
        (samples.gaussian(3000, 2), ("--radius", 20)),
    ],
    ids=["nearest", "sorted", "radius"],
)
def test_the_peak_stays_within_the_budget(rankcover, ranks, points, question):
    data = save(points)
    expected = rankcover.graph_bytes(data, *question, output="graph.ibin")
    tight = (*question, "--memory", "100M", "--threads", 1)
    assert plan_of(rankcover, data, *tight, ranks=ranks)["passes"] > 1
    same = (
        rankcover.graph_bytes(data, *tight, "--stats", "s.json", output="graph.ibin", ranks=ranks) == expected
    )
    assert same
    assert max(rank["peak_rss_bytes"] for rank in json.loads(Path("s.json").read_text())["ranks"]) < 100e6


@pytest.mark.slow
def test_a_refusal_names_a_budget_and_a_rank_count_that_work(rankcover):
    data = save(samples.clusters(400_000, 16))
    job = ("graph", data, "-k", 1, "--threads", 1, "-o", "graph.ibin", "--memory")
    rankcover.refuses(*job, "90M", naming=["memory", data, "90M"])
    needed, ranks = re.search(
        r"about (\S+) .* use (\d+) ranks", rankcover.attempt(*job, "90M").stderr
    ).groups()
    rankcover.run(*job, needed, "--dry-run")
    rankcover.run(*job, "90M", "--dry-run", ranks=int(ranks))


@pytest.mark.slow
def test_a_file_that_is_far_too_large_is_not_read(rankcover):
    with Path("huge.fbin").open("wb") as file:
        file.write(np.array([2_000_000_000, 16], np.uint32).tobytes())
        file.truncate(8 + 2_000_000_000 * 64)
    result = rankcover.attempt("graph", "huge.fbin", "-k", 5, "-o", "graph.ibin", "--memory", "1G")
    Path("huge.fbin").unlink()
    assert result.returncode == 2
    assert re.search(r"needs about \d+G .* use \d+ ranks with 1G each", result.stderr)


@pytest.mark.parametrize(
    ("options", "env", "mebibytes"),
    [
        (("--memory", "1.5G"), {}, 1536),
        (("--memory", "900MiB"), {"SLURM_MEM_PER_NODE": "3000"}, 900),
        ((), {"SLURM_MEM_PER_NODE": "1600"}, 800),
        ((), {"SLURM_MEM_PER_CPU": "350", "SLURM_CPUS_ON_NODE": "4"}, 700),
    ],
)
def test_the_budget_of_each_of_two_ranks(rankcover, options, env, mebibytes):
    plan = plan_of(rankcover, save(samples.gaussian(100, 2)), "-k", 3, *options, env=env, ranks=2)
    assert plan["budget_bytes"] == mebibytes * MEBIBYTE


@pytest.mark.parametrize("size", ["lots", "-1G", "0", "3Q", "1GG", "nan", "1e30T"])
def test_a_bad_size_is_refused(rankcover, size):
    rankcover.refuses_graph(save(samples.gaussian(100, 2)), "-k", 3, f"--memory={size}", naming=[size])


def test_a_dry_run_foretells_the_output_and_writes_nothing(rankcover, ranks):
    data = save(samples.clusters(5000, 3))
    before = folder_contents()
    job = ("graph", data, "-k", 10, "-o", "graph.npz", "--checkpoint", "saved")
    text = rankcover.run(*job, "--dry-run", ranks=ranks).stdout
    assert re.search(r"index kd.*\nMemory: .* per rank.*\nOutput: .*graph.npz", text)
    plan = plan_of(rankcover, data, "-k", 10, ranks=ranks)
    assert folder_contents() == before
    assert (sum(plan["points"]), len(plan["points"]), plan["edges"]) == (5000, ranks, 50_000)
    assert plan["output_bytes"] == pytest.approx(len(rankcover.graph_bytes(data, "-k", 10)), rel=0.02)
