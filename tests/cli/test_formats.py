"""Every input format gives the same graph, and every output format holds it."""

from pathlib import Path

import numpy as np
import pytest

import oracle
import samples
from harness import save
from writers import WRITERS

POINTS = samples.integers(200, 6, below=256)
DISTANCES = oracle.euclidean(POINTS)
EXPECTED = oracle.nearest(DISTANCES, 4)


@pytest.mark.parametrize("name", WRITERS)
def test_input(rankcover, name, ranks):
    WRITERS[name](name, POINTS)
    oracle.assert_same(rankcover.graph(name, "-k", 4, ranks=ranks), EXPECTED)


def test_input_from_a_pipe(rankcover, ranks):
    WRITERS["data.csv"]("data.csv", POINTS)
    graph = rankcover.graph("-", "-k", 4, stdin=Path("data.csv").read_text(), ranks=ranks)
    oracle.assert_same(graph, EXPECTED)


def test_text_in_which_only_the_last_rank_sees_a_double(rankcover):
    points = POINTS.astype(float)
    points[-1] += 0.1
    WRITERS["data.csv"]("data.csv", points)
    graph = rankcover.graph("data.csv", "-k", 4, ranks=3)
    oracle.assert_same(graph, oracle.nearest(oracle.euclidean(points), 4))


@pytest.mark.parametrize(("columns", "chosen"), [("2-4", [0, 1, 2]), ("2,5-6", [0, 3, 4]), ("z,x", [5, 3])])
def test_columns_by_number_and_by_name(rankcover, columns, chosen, ranks):
    table = np.column_stack([[f"item{row}" for row in range(len(POINTS))], POINTS])
    np.savetxt("data.csv", table, "%s", ",", header="name,u,v,w,x,y,z", comments="")
    graph = rankcover.graph("data.csv", "--columns", columns, "-k", 4, ranks=ranks)
    oracle.assert_same(graph, oracle.nearest(oracle.euclidean(POINTS[:, chosen]), 4))


def test_columns_of_a_binary_file(rankcover, ranks):
    graph = rankcover.graph(save(POINTS), "--columns", "2-3", "-k", 4, ranks=ranks)
    oracle.assert_same(graph, oracle.nearest(oracle.euclidean(POINTS[:, 1:3]), 4))


def test_npz_output(rankcover, ranks):
    graph = rankcover.graph(save(POINTS), "-k", 4, ranks=ranks)
    assert (graph.ids.dtype, graph.distances.dtype) == (np.int32, np.float64)
    assert graph.ids.shape == graph.distances.shape == (200, 4)
    assert sorted(path.name for path in Path().iterdir()) == ["data.npy", "graph.npz"]


def test_ibin_output(rankcover, ranks):
    content = rankcover.graph_bytes(save(POINTS), "-k", 4, output="graph.ibin", ranks=ranks)
    parts = np.array([200, 4], "<u4"), EXPECTED.ids.astype("<i4"), EXPECTED.distances.astype("<f4")
    assert content == b"".join(part.tobytes() for part in parts)


def test_ibin_output_of_a_radius_graph_has_the_range_layout(rankcover, ranks):
    content = rankcover.graph_bytes(save(POINTS), "--radius", 90, output="graph.ibin", ranks=ranks)
    expected = oracle.within(DISTANCES, 90)
    counts = [len(ids) for ids in expected.ids]
    integers = np.concatenate([[200, sum(counts)], counts, *expected.ids]).astype("<i4")
    assert content == integers.tobytes() + np.concatenate(expected.distances).astype("<f4").tobytes()


@pytest.mark.parametrize(("output", "separator"), [("graph.csv", ","), ("graph.tsv", "\t")])
@pytest.mark.parametrize(
    ("question", "expected"),
    [(("-k", 4), EXPECTED), (("--radius", 90), oracle.within(DISTANCES, 90))],
    ids=["nearest", "radius"],
)
def test_edge_list_output(rankcover, output, separator, question, expected, ranks):
    text = rankcover.graph_bytes(save(POINTS), *question, output=output, ranks=ranks).decode()
    edges = [
        [str(source), str(target), repr(float(distance)).removesuffix(".0")]
        for source in range(len(POINTS))
        for target, distance in zip(expected.ids[source], expected.distances[source], strict=True)
    ]
    assert [line.split(separator) for line in text.splitlines()] == [["source", "target", "distance"], *edges]


def test_a_longer_earlier_output_is_replaced(rankcover, ranks):
    Path("graph.npz").write_bytes(bytes(10**6))
    oracle.assert_same(rankcover.graph(save(POINTS), "-k", 4, ranks=ranks), EXPECTED)
    assert Path("graph.npz").stat().st_size < 10**5
