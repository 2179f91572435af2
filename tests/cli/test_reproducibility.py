"""The output's bytes depend on nothing but the input and the question."""

import platform
from pathlib import Path

import pytest

import samples
from harness import save

pytestmark = pytest.mark.slow

INPUTS = {
    "clusters": samples.clusters(6000, 4),
    "ties": samples.integers(6000, 8, below=3),
    "wide": samples.clusters(1500, 200),
}


def offered_instruction_sets():
    if platform.machine() == "aarch64":
        return ["scalar", "neon"]
    features = Path("/proc/cpuinfo").read_text().split()
    needs = {"sse4": "sse4_2", "avx2": "avx2", "avx512": "avx512bw"}
    return ["scalar", *(name for name, feature in needs.items() if feature in features)]


@pytest.fixture(params=INPUTS)
def data(request, rankcover):
    return save(INPUTS[request.param])


@pytest.mark.parametrize("question", [("-k", 10), ("--radius", 1)], ids=["nearest", "radius"])
def test_rank_count(rankcover, data, question):
    assert len({rankcover.graph_bytes(data, *question, ranks=ranks) for ranks in (1, 2, 3, 7)}) == 1


@pytest.mark.parametrize("output", ["graph.ibin", "graph.csv"])
def test_rank_count_in_other_formats(rankcover, output):
    data = save(INPUTS["clusters"])
    assert len({rankcover.graph_bytes(data, "-k", 10, output=output, ranks=ranks) for ranks in (1, 7)}) == 1


def test_index_and_thread_count(rankcover, data):
    indexes = ["auto", *(f"{name}:sketch={use}" for name in ("scan", "kd", "cover") for use in ("yes", "no"))]
    expected = rankcover.graph_bytes(data, "-k", 10, "--index", "scan")
    for index in indexes:
        for threads in (1, 2):
            same = rankcover.graph_bytes(data, "-k", 10, "--index", index, "--threads", threads) == expected
            assert same, (index, threads)


@pytest.mark.parametrize("simd", offered_instruction_sets())
def test_instruction_set(rankcover, data, simd):
    expected = rankcover.graph_bytes(data, "-k", 10)
    for index in ("scan", "scan:sketch=yes", "kd", "cover"):
        stats = rankcover.stats(data, "-k", 10, "--index", index, env={"RANKCOVER_SIMD": simd})
        assert stats["simd"].lower().startswith(simd)
        same = Path("graph.npz").read_bytes() == expected
        assert same, index


def test_many_gaussian_rows_on_any_number_of_cores(rankcover):
    data = save(samples.gaussian(20_000, 50))
    layouts = [(ranks, threads) for ranks in (1, 2, 7) for threads in (1, 4)]
    assert len({rankcover.graph_bytes(data, "-k", 10, "--threads", t, ranks=r) for r, t in layouts}) == 1
