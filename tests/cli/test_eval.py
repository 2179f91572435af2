"""The eval command."""

import json
from pathlib import Path

import numpy as np
import pytest

import oracle
import samples
from harness import save


def evaluate(rankcover, *arguments, **options):
    return json.loads(rankcover.run("eval", *arguments, "--json", **options).stdout)


def write_ivecs(ids):
    np.column_stack([np.full(len(ids), ids.shape[1]), ids]).astype("<i4").tofile("other.ivecs")
    return "other.ivecs"


@pytest.mark.parametrize("output", ["g.npz", "g.csr.npz", "g.csv", "g.ibin", "g.mtx", "g.ivecs", "g.hdf5"])
def test_an_exact_graph_is_perfect_in_every_format(rankcover, output):
    data = save(samples.integers(300, 4, 5))
    rankcover.run("graph", data, "-k", 6, "-o", output)
    figures = evaluate(rankcover, data, output, ranks=2)
    assert [figures[key] for key in ("recall", "a1", "a2", "k", "rows")] == [1, 1, 1, 6, 300]


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("with_self", [False, True])
def test_another_tools_graph_gets_the_defined_figures(rankcover, metric, with_self, ranks):
    points = samples.gaussian(400, 5)
    truth = oracle.nearest(getattr(oracle, metric)(points), 9)
    places = [8, 0, 1, 3]
    ids = truth.ids[:, places]
    result = write_ivecs(np.column_stack([np.arange(400), ids]) if with_self else ids)
    figures = evaluate(rankcover, save(points), result, "--metric", metric, ranks=ranks)
    found, best = truth.distances[:, sorted(places)], truth.distances[:, :4]
    assert (figures["k"], figures["recall"]) == (4, 0.75)
    assert figures["a1"] == pytest.approx((found.sum(axis=1) / best.sum(axis=1)).mean())
    assert figures["a2"] == pytest.approx((found / best).mean())
    assert evaluate(rankcover, "data.npy", result, "--metric", metric, "-k", 2)["recall"] == 0.5


def test_ties_repeats_and_missing_neighbours(rankcover):
    data, queries = save([1.0, 2, -2, 9]), save([0.0], "queries.npy")
    for ids, recall in [([0, 2], 1), ([1, 2], 0.5), ([0, 0], 0.5), ([0, -1], 0.5)]:
        figures = evaluate(rankcover, data, write_ivecs(np.array([ids])), "--queries", queries)
        assert figures["recall"] == recall
    assert (figures["a1"], figures["short_rows"]) == (None, 1)


def test_a_radius_graph_with_some_edges_left_out(rankcover, ranks):
    data = save(samples.lattice(6, 2))
    rankcover.run("graph", data, "--radius", 1, "-o", "g.csv")
    assert evaluate(rankcover, data, "g.csv", ranks=ranks)["recall"] == 1
    header, _, *edges = Path("g.csv").read_text().splitlines(keepends=True)
    Path("g.csv").write_text("".join([header, *edges]))
    figures = evaluate(rankcover, data, "g.csv", ranks=ranks)
    assert (figures["radius"], figures["recall"]) == (1, pytest.approx(35.5 / 36))
    assert evaluate(rankcover, data, "g.csv", "--radius", 1.5, ranks=ranks)["recall"] < 0.7


def test_a_sample_judges_the_same_rows_at_any_rank_count(rankcover):
    data = save(samples.gaussian(3000, 20))
    rankcover.run("graph", data, "-k", 5, "--index", "rct:coverage=2", "-o", "g.npz")
    one, three = (evaluate(rankcover, data, "g.npz", "--sample", 500, ranks=ranks) for ranks in (1, 3))
    assert one["rows"] == three["rows"] == 500
    assert one["recall"] == pytest.approx(three["recall"])
    assert one["recall"] == pytest.approx(evaluate(rankcover, data, "g.npz")["recall"], abs=0.05)


def test_a_result_of_other_data_is_refused(rankcover, ranks):
    data = save(samples.gaussian(10, 2))
    rankcover.refuses("eval", data, write_ivecs(np.ones((7, 2))), naming=[7, 10, "queries"], ranks=ranks)
    rankcover.refuses(
        "eval", data, write_ivecs(np.full((10, 2), 12)), naming=["other.ivecs", 12], ranks=ranks
    )
    rankcover.refuses("eval", data, write_ivecs(np.ones((10, 2))), "-k", 3, naming=[3, 2], ranks=ranks)
