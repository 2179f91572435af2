"""Euclidean inputs of the kinds that break other nearest-neighbour tools."""

import json
from pathlib import Path

import numpy as np
import pytest

import oracle
import samples
from harness import Graph, folder_contents, save


def test_points_far_from_the_origin_keep_their_differences(rankcover, index, ranks):
    offsets = np.array([(0, 0, 0), (3, 4, 0), (600, 800, 0), *((2000 + 10 * i, 0, 0) for i in range(2000))])
    points = (offsets + np.array([4_200_000, 2_300_000, 4_100_000])).astype(np.float32)
    graph = rankcover.graph(save(points), "-k", 2, "--index", index, ranks=ranks)
    assert (graph.ids[0].tolist(), graph.distances[0].tolist()) == ([1, 2], [5, 1000])
    oracle.assert_same(graph, oracle.nearest(oracle.euclidean(offsets), 2))


@pytest.mark.parametrize("name", ["times.npy", "times.csv"])
def test_doubles_are_not_narrowed(rankcover, name, index, ranks):
    times = 1_700_000_000 + np.array([0.0, 1, 3, 7])
    save(times, "times.npy")
    np.savetxt("times.csv", times, "%d")
    graph = rankcover.graph(name, "-k", 1, "--index", index, ranks=ranks)
    assert graph.ids.ravel().tolist() == [1, 0, 1, 2]
    assert graph.distances.ravel().tolist() == [1, 1, 2, 4]


def test_a_row_is_left_out_but_its_twins_stay(rankcover, index, ranks):
    graph = rankcover.graph(save([2.0, 2, 2, 9]), "-k", 2, "--index", index, ranks=ranks)
    assert graph.ids.tolist() == [[1, 2], [0, 2], [0, 1], [0, 1]]
    assert graph.distances.tolist() == [[0, 0], [0, 0], [0, 0], [7, 7]]


def test_an_included_row_comes_before_its_twins(rankcover, index, ranks):
    graph = rankcover.graph(save([2.0, 2, 2, 9]), "-k", 2, "--include-self", "--index", index, ranks=ranks)
    assert graph.ids.tolist() == [[0, 1], [1, 0], [2, 0], [3, 0]]
    assert graph.distances.tolist() == [[0, 0], [0, 0], [0, 0], [0, 7]]


@pytest.mark.parametrize("k", [1, 15, 100])
def test_an_included_row_counts_toward_k(rankcover, k, ranks):
    points = samples.gaussian(100, 4)
    graph = rankcover.graph(save(points), "-k", k, "--include-self", ranks=ranks)
    assert graph.ids.tolist() == np.argsort(oracle.euclidean(points))[:, :k].tolist()


def test_an_edge_list_keeps_distances_of_zero(rankcover, index, ranks):
    points = samples.gaussian(106, 5)
    points[:6] = points[0]
    rankcover.run("graph", save(points), "-k", 4, "--index", index, "-o", "edges.csv", ranks=ranks)
    sources, _, distances = np.loadtxt("edges.csv", delimiter=",", skiprows=1).T
    assert sources.tolist() == np.repeat(np.arange(106), 4).tolist()
    assert not distances[: 6 * 4].any()


@pytest.mark.slow
@pytest.mark.parametrize("values", [[5.0, 6.0], [5.0]], ids=["two-groups", "one-group"])
@pytest.mark.parametrize("index", ["kd", "cover", "auto"])
def test_mass_duplicates_take_near_linear_work(rankcover, values, index, ranks):
    rows = 300_000
    group = rows // len(values)
    stats = rankcover.stats(save(np.repeat(values, group)), "-k", 5, "--index", index, ranks=ranks)
    assert sum(rank["distance_evaluations"] for rank in stats["ranks"]) < 2000 * rows

    position = np.arange(rows)[:, None] % group
    smallest_others = np.arange(5) + (np.arange(5) >= position)
    graph = Graph.load("graph.npz")
    np.testing.assert_array_equal(graph.ids, np.arange(rows)[:, None] - position + smallest_others)
    assert not graph.distances.any()


@pytest.mark.parametrize("rows", [0, 1, 3, 5])
def test_too_few_rows_are_refused_with_both_numbers(rankcover, rows, ranks):
    rankcover.refuses_graph(save(samples.gaussian(rows, 2)), "-k", 5, naming=[rows, 5], ranks=ranks)


def test_more_ranks_than_rows(rankcover, index):
    graph = rankcover.graph(save([0.0, 1, 3]), "-k", 2, "--index", index, ranks=5)
    assert graph.ids.tolist() == [[1, 2], [0, 2], [1, 0]]
    assert graph.distances.tolist() == [[1, 3], [1, 2], [2, 3]]


@pytest.mark.slow
def test_a_far_outlier_leaves_every_list_full(rankcover, index, ranks):
    points = np.vstack([samples.gaussian(5000, 32), np.full((1, 32), 1e6, np.float32)])
    graph = rankcover.graph(save(points), "-k", 50, "--index", index, ranks=ranks)
    assert (np.diff(np.sort(graph.ids)) > 0).all()
    for row in (*range(0, 5000, 250), 5000):
        distances = np.linalg.norm(points.astype(float) - points[row], axis=1)
        assert graph.ids[row].tolist() == np.argsort(distances)[1:51].tolist()


def test_ties_go_to_the_smaller_id(rankcover, index, ranks):
    graph = rankcover.graph(save(samples.lattice(5, 2)), "-k", 2, "--index", index, ranks=ranks)
    assert graph.ids[12].tolist() == [7, 11]


@pytest.mark.parametrize(("radius", "expected"), [(4.9, [[], []]), (5, [[1], [0]])])
def test_a_radius_is_a_plain_distance_and_includes_its_boundary(rankcover, radius, expected, index, ranks):
    graph = rankcover.graph(save([(0.0, 0), (3, 4)]), "--radius", radius, "--index", index, ranks=ranks)
    assert [ids.tolist() for ids in graph.ids] == expected


def test_a_radius_of_one_lattice_step(rankcover, index, ranks):
    graph = rankcover.graph(save(samples.lattice(3, 3)), "--radius", 1, "--index", index, ranks=ranks)
    assert (len(graph.ids[13]), len(graph.ids[0])) == (6, 3)


def test_a_single_row_has_nothing_within_any_radius(rankcover, index, ranks):
    graph = rankcover.graph(save([4.25]), "--radius", 1, "--index", index, ranks=ranks)
    assert [ids.tolist() for ids in graph.ids] == [[]]


@pytest.mark.slow
def test_a_huge_radius_graph_is_never_held_whole(rankcover):
    rows = 7000
    points = samples.random().random((rows, 2))
    rankcover.run("graph", save(points), "--radius", 2, "--threads", 2, "--stats", "s.json", "-o", "all.npz")
    output_bytes = Path("all.npz").stat().st_size
    with np.load("all.npz") as arrays:
        degrees = np.diff(arrays["indptr"])
    Path("all.npz").unlink()
    assert (degrees == rows - 1).all()
    assert json.loads(Path("s.json").read_text())["ranks"][0]["peak_rss_bytes"] < output_bytes / 2


@pytest.mark.slow
@pytest.mark.parametrize("output", ["graph.npz", "graph.ibin", "graph.csv"])
def test_a_full_disk_leaves_the_earlier_output(rankcover, output, ranks):
    data = save(samples.gaussian(30_000, 2))
    Path(output).write_text("an earlier result")
    before = folder_contents()
    # Open MPI's own shared-memory files, of 4 MiB, must still fit.
    limit = ["prlimit", f"--fsize={10 * 2**20}"]
    result = rankcover.attempt("graph", data, "-k", 100, "--quiet", "-o", output, ranks=ranks, wrapper=limit)
    assert result.returncode in (1, 2)
    assert result.stderr.count(output) == 1
    assert folder_contents() == before
