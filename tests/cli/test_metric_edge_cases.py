"""Conventions, awkward inputs and refusals of the metrics other than plain Euclidean distance."""

from pathlib import Path

import numpy as np
import pytest

import samples
import writers
from harness import Graph, save


def by_id(graph, row):
    return dict(zip(graph.ids[row].tolist(), graph.distances[row].tolist(), strict=True))


def test_zero_vectors_are_at_right_angles_and_tiny_ones_keep_their_direction(rankcover, index, ranks):
    data = save(np.array([(1, 0), (0, 0), (1, 1), (0, 0), (1e-30, 1e-30)], np.float32))
    graph = rankcover.graph(data, "--metric", "cosine", "-k", 4, "--index", index, ranks=ranks)
    assert by_id(graph, 0) == pytest.approx({2: 1 - 0.5**0.5, 4: 1 - 0.5**0.5, 1: 1, 3: 1})
    assert by_id(graph, 2)[4] == pytest.approx(0, abs=1e-15)
    assert (graph.ids[1].tolist(), graph.distances[1].tolist()) == ([0, 2, 3, 4], [1, 1, 1, 1])


@pytest.mark.parametrize(("metric", "expected"), [("cosine", [1, 2]), ("angle", [np.pi / 2, np.pi])])
def test_cosine_and_angle_have_their_own_units(rankcover, metric, expected, index, ranks):
    data = save([(2.0, 0), (0, 3), (-5, 0)])
    graph = rankcover.graph(data, "--metric", metric, "-k", 2, "--index", index, ranks=ranks)
    assert graph.distances[0].tolist() == pytest.approx(expected, rel=1e-15)


def test_points_just_outside_a_periodic_box_wrap_and_appear_once(rankcover, index, ranks):
    data = save([0.5, 9.5, 4, 10, -1e-20])
    graph = rankcover.graph(data, "--box", 10, "--radius", 8, "--index", index, ranks=ranks)
    assert by_id(graph, 0) == pytest.approx({1: 1, 2: 3.5, 3: 0.5, 4: 0.5})
    assert by_id(graph, 3)[4] == pytest.approx(0, abs=1e-15)
    assert [sorted([row, *ids]) for row, ids in enumerate(graph.ids)] == [[0, 1, 2, 3, 4]] * 5


def test_latitude_comes_first_and_antipodes_are_half_a_circle_apart(rankcover, index, ranks):
    data = save([(80.0, 0), (80, 10), (75, 0), (30, 20), (-30, -160)])
    graph = rankcover.graph(data, "--metric", "haversine", "-k", 4, "--index", index, ranks=ranks)
    assert (graph.ids[0, 0], graph.distances[0, 0]) == (1, pytest.approx(192.85, abs=0.005))
    assert by_id(graph, 3)[4] == pytest.approx(20015.09, abs=0.005)


def test_a_latitude_beyond_the_pole_is_refused(rankcover, ranks):
    data = save([(80.0, 0), (75, 0), (105, 10)])
    rankcover.refuses_graph(data, "--metric", "haversine", "-k", 1, naming=["latitude", 105], ranks=ranks)


def test_sparse_rows_with_very_many_columns_stay_sparse(rankcover, ranks):
    rows = np.arange(3000)
    Path("wide.svm").write_text("".join(f"1 {1 + row // 2}:3 {900_000 + row}:4\n" for row in rows))
    stats = rankcover.stats("wide.svm", "--metric", "cosine", "-k", 1, ranks=ranks)
    graph = Graph.load("graph.npz")
    assert graph.ids[:, 0].tolist() == (rows ^ 1).tolist()
    assert graph.distances == pytest.approx(1 - 9 / 25)
    assert max(rank["peak_rss_bytes"] for rank in stats["ranks"]) < 1e9


@pytest.mark.parametrize(
    ("data", "arguments", "naming"),
    [
        ("reals.npy", "--metric haversine", ["haversine"]),
        ("reals.npy", "--metric hamming", ["hamming"]),
        ("reals.npy", "--metric hamming --packed", ["--packed"]),
        ("reals.npy", "--metric minkowski:p=0.5", ["minkowski"]),
        ("reals.npy", "--weights 1,2", ["--weights"]),
        ("reals.npy", "--weights 1,-2,3", ["--weights"]),
        ("reals.npy", "--box 1,2", ["--box"]),
        ("reals.npy", "--box 1 --metric cosine", ["--box"]),
        ("reals.npy", "--tfidf", ["--tfidf"]),
        ("counts.npz", "--metric haversine", ["haversine", "cosine"]),
        ("counts.npz", "--metric cosine --index kd", ["kd", "scan"]),
        ("counts.npz", "--metric dot --index cover", ["cover", "scan"]),
        ("words.txt", "--metric edit --index kd", ["kd", "cover"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_does_not_fit_is_refused(rankcover, data, arguments, naming, ranks):
    save(samples.gaussian(30, 3), "reals.npy")
    writers.write_scipy("counts.npz", samples.word_counts(30))
    writers.write_lines("words.txt", samples.strings(30, "abc", 5))
    rankcover.refuses_graph(data, "-k", 2, *arguments.split(), naming=naming, ranks=ranks)
