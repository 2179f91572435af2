"""--recall, --epsilon and the indexes that are approximate by nature."""

from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import oracle
import samples
from harness import Graph, save

each_approximate_index = pytest.mark.parametrize("index", ["rct", "lsh", "descent"])


def embedded(rows, dim=24, inner=10):
    """Rows near a subspace, so that the effort matters and a high recall is within reach."""
    return samples.gaussian(rows, inner) @ samples.gaussian(inner, dim) + samples.gaussian(rows, dim) / 10


def true_recall(graph, matrix):
    """Also demands full, sorted rows, with true distances and without repeats or the row itself."""
    rows, k = graph.ids.shape
    assert (np.diff(np.sort(graph.ids, axis=1), axis=1) > 0).all()
    assert (graph.ids != np.arange(rows)[:, None]).all()
    assert (np.diff(graph.distances, axis=1) >= 0).all()
    found = np.take_along_axis(matrix, graph.ids, axis=1)
    np.testing.assert_allclose(graph.distances, found, rtol=1e-9, atol=1e-7)
    others = matrix + np.diag(np.full(rows, np.inf))
    truth = np.partition(others, k - 1, axis=1)[:, :k]
    last = truth[:, -1:]
    tied = np.minimum((found == last).sum(axis=1), (truth == last).sum(axis=1))
    return ((found < last).sum(axis=1) + tied).mean() / k


@each_approximate_index
@pytest.mark.parametrize("target", [0.8, pytest.param(0.97, marks=pytest.mark.slow)])
def test_the_merged_answer_reaches_the_recall_and_says_so(rankcover, index, target, ranks):
    points = embedded(4000)
    stats = rankcover.stats(save(points), "-k", 10, "--index", index, "--recall", target, ranks=ranks)
    recall = true_recall(Graph.load("graph.npz"), cdist(points, points))
    assert target - 0.005 <= recall < 1
    assert stats["recall"] == pytest.approx(recall, abs=0.025)
    assert stats["index"] == index
    assert stats["fallback_rows"] < 40


def _bits():
    return (embedded(1500, 96) > 0).astype(np.uint8)


def _dense(points):
    return save(points), points.astype(float)


def _sparse():
    values = np.maximum(embedded(1500, 80) - 3, 0)
    values[:, 0] += 0.01
    sparse.save_npz("data.npz", sparse.csr_matrix(values))
    return "data.npz", values.astype(float)


METRICS = {
    "manhattan": lambda: (*_dense(embedded(1500)), lambda x: cdist(x, x, "cityblock")),
    "cosine": lambda: (*_dense(embedded(1500)), lambda x: cdist(x, x, "cosine")),
    "dot": lambda: (*_dense(embedded(1500)), lambda x: -x @ x.T),
    "hamming": lambda: (*_dense(_bits()), lambda x: cdist(x, x, "cityblock")),
    "jaccard": lambda: (*_dense(_bits()), lambda x: cdist(x > 0, x > 0, "jaccard")),
    "sparse cosine": lambda: (*_sparse(), lambda x: cdist(x, x, "cosine")),
    "sparse euclidean": lambda: (*_sparse(), lambda x: cdist(x, x)),
}


@each_approximate_index
@pytest.mark.parametrize("metric", METRICS)
def test_every_kind_of_data_reaches_the_default_recall(rankcover, index, metric):
    data, values, measure = METRICS[metric]()
    graph = rankcover.graph(data, "-k", 8, "--index", index, "--metric", metric.split()[-1], ranks=2)
    assert true_recall(graph, measure(values)) >= 0.945


@pytest.mark.parametrize("index", ["rct:coverage=8", "descent:rounds=2"])
def test_strings(rankcover, index):
    strings = samples.strings(300, "abc", 7)
    Path("words.txt").write_text("\n".join(strings))
    graph = rankcover.graph("words.txt", "-k", 4, "--metric", "edit", "--index", index, ranks=2)
    assert true_recall(graph, oracle.edit(strings)) >= 0.9


@pytest.mark.parametrize("index", ["rct:coverage=1", "lsh:hashes=40,probes=1", "descent:rounds=1"])
@pytest.mark.parametrize("trouble", ["outlier", "duplicates", "few rows"])
def test_every_row_is_full_at_the_least_effort(rankcover, index, trouble, ranks):
    points = samples.gaussian(52 if trouble == "few rows" else 1200, 32)
    if trouble == "outlier":
        points[700] = 1e6
    if trouble == "duplicates":
        points[200:] = points[np.arange(1000) % 3]
    graph = rankcover.graph(save(points), "-k", 50, "--index", index, ranks=ranks)
    assert graph.ids.shape == (len(points), 50)
    assert true_recall(graph, cdist(points, points)) > 0


@each_approximate_index
def test_the_seed_decides_the_bytes_and_threads_do_not(rankcover, index, ranks):
    arguments = save(embedded(3000)), "-k", 10, "--index", index, "--recall", 0.8
    one = rankcover.graph_bytes(*arguments, "--threads", 1, ranks=ranks)
    assert rankcover.graph_bytes(*arguments, "--threads", 3, ranks=ranks) == one
    assert rankcover.graph_bytes(*arguments, "--seed", 5, ranks=ranks) != one


@pytest.mark.slow
def test_descent_joins_up_more_ranks_than_share_leaders(rankcover):
    points = embedded(3000)
    stats = rankcover.stats(save(points), "-k", 10, "--index", "descent", "--threads", 1, ranks=18)
    assert true_recall(Graph.load("graph.npz"), cdist(points, points)) >= 0.945
    assert stats["fallback_rows"] == 0


@pytest.mark.parametrize("index", ["rct", "lsh"])
def test_a_radius_search_finds_its_share_and_nothing_beyond(rankcover, index, ranks):
    points = embedded(3000)
    matrix = cdist(points, points)
    radius = np.quantile(matrix, 0.004)
    graph = rankcover.graph(save(points), "--radius", radius, "--index", index, "--recall", 0.8, ranks=ranks)
    assert all(
        (matrix[row, ids] <= radius).all() and len(set(ids)) == len(ids) for row, ids in enumerate(graph.ids)
    )
    true_counts = (matrix <= radius).sum(axis=1) - 1
    shares = np.array([len(ids) for ids in graph.ids])[true_counts > 0] / true_counts[true_counts > 0]
    assert 0.795 <= shares.mean() < 1


def test_a_few_near_duplicates_are_found_without_a_scan(rankcover):
    codes = samples.integers(4000, 32, 256)
    codes[:50] = codes[50:100] ^ np.eye(1, 32, dtype=np.uint8)
    stats = rankcover.stats(save(codes), "--radius", 8, "--metric", "hamming", "--packed", "--index", "lsh")
    assert (stats["edges"], stats["fallback_rows"]) == (100, 0)


@pytest.mark.parametrize("index", ["rct", "descent"])
def test_a_tight_cluster_is_not_left_to_sketches(rankcover, index):
    points = embedded(4000, 48, 20)
    points[:1500] /= 1e4
    assert rankcover.stats(save(points), "-k", 10, "--index", index)["fallback_rows"] == 0


@each_approximate_index
def test_a_recall_of_one_is_exact(rankcover, index):
    data = save(embedded(800))
    exact = rankcover.graph_bytes(data, "-k", 5)
    assert rankcover.graph_bytes(data, "-k", 5, "--index", index, "--recall", 1, ranks=2) == exact


def test_auto_stays_exact_where_that_is_quicker(rankcover, ranks):
    data = save(samples.gaussian(20_000, 3))
    exact = rankcover.graph_bytes(data, "-k", 10)
    stats = rankcover.stats(data, "-k", 10, "--recall", 0.8, ranks=ranks)
    assert (stats["index"], stats["recall"]) == ("kd", 1)
    assert Path("graph.npz").read_bytes() == exact


@pytest.mark.slow
def test_auto_approximates_where_that_pays_and_gives_up_where_it_does_not(rankcover):
    arguments = "-k", 10, "--metric", "manhattan", "--recall", 0.9
    easy = rankcover.stats(save(embedded(20_000, 200)), *arguments, ranks=2)
    assert easy["index"] == "descent"
    assert sum(rank["distance_evaluations"] for rank in easy["ranks"]) < 20_000**2 / 4
    hard = rankcover.stats(save(samples.gaussian(9000, 200)), *arguments)
    assert (hard["index"], hard["recall"]) == ("scan", 1)


@pytest.mark.parametrize("index", ["kd", "cover"])
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "angle"])
def test_epsilon_bounds_every_distance_and_saves_work(rankcover, index, metric, ranks):
    arguments = save(samples.gaussian(5000, 7)), "-k", 6, "--index", index, "--metric", metric
    exact_stats = rankcover.stats(*arguments, ranks=ranks)
    exact = Graph.load("graph.npz")
    stats = rankcover.stats(*arguments, "--epsilon", 1, ranks=ranks)
    ratios = Graph.load("graph.npz").distances / exact.distances
    assert 1 == ratios.min() < ratios.max() <= 2
    work, exact_work = (
        sum(rank["distance_evaluations"] for rank in s["ranks"]) for s in (stats, exact_stats)
    )
    assert work < exact_work


@pytest.mark.parametrize(
    ("arguments", "naming"),
    [
        ("-k 3 --recall 95", ["recall", "0.95"]),
        ("-k 3 --recall 0", ["recall"]),
        ("-k 3 --epsilon -1", ["epsilon"]),
        ("-k 3 --epsilon 1 --recall 0.9", ["epsilon", "recall"]),
        ("-k 3 --epsilon 1 --metric dot", ["epsilon", "dot"]),
        ("-k 3 --epsilon 1 --index lsh", ["epsilon", "lsh"]),
        ("-k 3 --recall 0.9 --index rct:coverage=4", ["recall", "coverage"]),
        ("-k 3 --index rct:coverage=0.5", ["coverage"]),
        ("-k 3 --index rct:height=3,rate=4", ["height", "rate"]),
        ("-k 3 --index lsh --metric chebyshev", ["lsh", "rct"]),
        ("--radius 1 --index descent", ["descent", "radius"]),
    ],
)
def test_a_request_without_a_meaning_is_refused(rankcover, arguments, naming):
    rankcover.refuses_graph(save(embedded(20)), *arguments.split(), naming=naming)
