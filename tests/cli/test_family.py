"""The classical indexes, as a user meets them. tests/index has what sets each apart."""

from pathlib import Path

import numpy as np
import pytest
from indexes import answer_bytes, ask, between, write_ids
from scipy.spatial.distance import cdist
from test_approximate import embedded, true_recall

import oracle
import samples
from harness import Graph, save

METRIC_TREES = ["nets", "mtree"]
EXACT = [*METRIC_TREES, "quad", "r", "rstar", "rplus", "x", "ss", "sr", "lsdh", "zorder", "hilbert"]
APPROXIMATE = ["sash", "cluster"]


def tied_rows(rows, dim):
    """Rows on a coarse lattice, a fifth of them twice."""
    points = np.round(embedded(rows, dim, 3)).astype(np.float32)
    points[: rows // 5] = points[-(rows // 5) :]
    return points


@pytest.mark.slow
@pytest.mark.parametrize(("dim", "goal"), [(3, ("--radius", 1)), (64, ("-k", 6))])
def test_the_exact_ones_give_the_bytes_of_a_scan(rankcover, dim, goal, ranks):
    data = save(tied_rows(2500, dim))
    scanned = rankcover.graph_bytes(data, *goal, "--index", "scan")
    for index in EXACT:
        assert rankcover.graph_bytes(data, *goal, "--index", index, ranks=ranks) == scanned, index


@pytest.mark.slow
def test_one_point_is_enough(rankcover, ranks):
    data, queries = save([[1.0, 2.0]]), save([[4.0, 6.0]], "queries.npy")
    for index in EXACT + APPROXIMATE:
        found = ask(rankcover, data, queries, "-k", 1, "--index", index, ranks=ranks)
        assert (found.ids.tolist(), found.distances.tolist()) == ([[0]], [[5]]), index


@pytest.mark.slow
@pytest.mark.parametrize("index", EXACT + APPROXIMATE)
def test_a_saved_index_follows_additions_and_removals(rankcover, index):
    points = embedded(3000, 5, 3)
    queries = samples.gaussian(200, 5)
    rankcover.run("build", save(points[:2200]), "--index", index, "-o", "index")
    rankcover.run("add", "index", save(points[2200:], "more.npy"))
    rankcover.run("remove", "index", write_ids(range(0, 3000, 3)))
    distances = between(queries, points)
    distances[:, ::3] = np.inf
    found = ask(rankcover, "index", save(queries, "queries.npy"), "-k", 5)
    right = (found.ids[:, :, None] == np.argsort(distances, axis=1)[:, None, :5]).sum() / found.ids.size
    assert right >= (0.9 if index in APPROXIMATE else 1)


@pytest.mark.parametrize("index", APPROXIMATE)
def test_the_approximate_ones_reach_the_recall(rankcover, index, ranks):
    points = embedded(4000, 64, 20)
    stats = rankcover.stats(save(points), "-k", 10, "--index", index, "--recall", 0.9, ranks=ranks)
    assert 0.895 <= true_recall(Graph.load("graph.npz"), cdist(points, points)) < 1
    assert (stats["index"], stats["fallback_rows"]) == (index, 0)


@pytest.mark.slow
@pytest.mark.parametrize("index", APPROXIMATE)
def test_an_approximate_radius_search_finds_its_share_whatever_the_threads(rankcover, index):
    points = embedded(3000, 64, 12)
    matrix = cdist(points, points)
    radius = np.quantile(matrix, 0.004)
    arguments = save(points), "--radius", radius, "--index", index, "--recall", 0.8
    assert rankcover.graph_bytes(*arguments, "--threads", 1) == rankcover.graph_bytes(
        *arguments, "--threads", 3
    )
    found = Graph.load("graph.npz").ids
    assert all((matrix[row, ids] <= radius).all() for row, ids in enumerate(found))
    true_counts = (matrix <= radius).sum(axis=1) - 1
    assert (
        np.mean([len(ids) / count for ids, count in zip(found, true_counts, strict=True) if count]) >= 0.795
    )


@pytest.mark.parametrize("index", METRIC_TREES)
def test_the_metric_trees_honour_epsilon(rankcover, index):
    arguments = save(samples.gaussian(5000, 7)), "-k", 6, "--index", index
    exact_work = rankcover.stats(*arguments)["ranks"][0]["distance_evaluations"]
    exact = Graph.load("graph.npz")
    assert rankcover.stats(*arguments, "--epsilon", 1)["ranks"][0]["distance_evaluations"] < exact_work
    assert 1 < (Graph.load("graph.npz").distances / exact.distances).max() <= 2


@pytest.mark.slow
def test_strings(rankcover):
    strings = samples.strings(300, "abc", 7)
    Path("words.txt").write_text("\n".join(strings))
    arguments = "words.txt", "words.txt", "-k", 4, "--metric", "edit", "--index"
    scanned = answer_bytes(rankcover, *arguments, "scan")
    for index in ("nets:bucket=4", "mtree:leaf=8,fanout=4"):
        assert answer_bytes(rankcover, *arguments, index, ranks=3) == scanned
    graph = rankcover.graph("words.txt", "-k", 4, "--metric", "edit", "--index", "sash:effort=0.25")
    assert true_recall(graph, oracle.edit(strings)) >= 0.9


@pytest.mark.parametrize(
    ("arguments", "naming"),
    [
        ("--index rstar --metric hamming", ["rstar", "coordinates", "mtree"]),
        ("--index cluster --metric manhattan", ["cluster", "Euclidean", "sash"]),
        ("--index r:leaf=65", ["leaf", "64"]),
    ],
)
def test_an_unsuited_index_is_refused_with_those_that_fit(rankcover, arguments, naming):
    rankcover.refuses_graph(save(samples.integers(20, 8, 2)), "-k", 3, *arguments.split(), naming=naming)
