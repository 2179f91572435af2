"""The further outputs, and the union and mutual graphs."""

from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.optimize
import scipy.sparse

import oracle
import samples
from harness import Graph, save

POINTS = samples.integers(150, 3, below=6)
DISTANCES = oracle.euclidean(POINTS)
EXPECTED = oracle.nearest(DISTANCES, 5)


def listed(graph):
    edges = np.zeros((len(graph.ids),) * 2, bool)
    for row, ids in enumerate(graph.ids):
        edges[row, ids] = True
    return edges


def graph_of(edges):
    return oracle.within(np.where(edges, DISTANCES, np.inf), 1e9)


def umap_weights(graph):
    """The directed weights, by their definition."""
    weights = np.zeros((len(graph.ids),) * 2)
    for row, (ids, distances) in enumerate(zip(graph.ids, graph.distances, strict=True)):
        if not distances.any():
            weights[row, ids] = 1
            continue
        gaps = np.maximum(0, distances - distances[distances > 0].min())
        sigma = 1e-3 * distances.sum() / (len(ids) + 1)

        def excess(sigma, gaps=gaps):
            return np.exp(-gaps / sigma).sum() - np.log2(len(gaps) + 1)

        if excess(sigma) < 0:
            sigma = scipy.optimize.brentq(excess, sigma, 1e6)
        weights[row, ids] = np.exp(-gaps / sigma)
    return weights


def test_scipy_matrix_keeps_the_order_of_distance_and_its_zeros(rankcover, ranks):
    rankcover.run("graph", save(POINTS), "-k", 5, "-o", "graph.csr.npz", ranks=ranks)
    matrix = scipy.sparse.load_npz("graph.csr.npz")
    assert (matrix.format, matrix.shape) == ("csr", (150, 150))
    assert (matrix.data == 0).any()
    np.testing.assert_array_equal(matrix.indptr, 5 * np.arange(151))
    oracle.assert_same(Graph(matrix.indices.reshape(-1, 5), matrix.data.reshape(-1, 5)), EXPECTED)


def test_matrix_market(rankcover, ranks):
    rankcover.run("graph", save(POINTS), "--radius", 1, "-o", "graph.mtx", ranks=ranks)
    matrix, edges = scipy.io.mmread("graph.mtx"), listed(oracle.within(DISTANCES, 1))
    assert matrix.nnz == edges.sum()
    np.testing.assert_array_equal(matrix.toarray(), DISTANCES * edges)


def test_ivecs(rankcover, ranks):
    content = rankcover.graph_bytes(save(POINTS), "-k", 5, output="graph.ivecs", ranks=ranks)
    assert content == np.insert(EXPECTED.ids, 0, 5, axis=1).astype("<i4").tobytes()


def test_ann_benchmarks_file_has_the_points_and_the_graph(rankcover, ranks):
    rankcover.run("graph", save(POINTS), "-k", 5, "-o", "graph.hdf5", ranks=ranks)
    with h5py.File("graph.hdf5") as file:
        assert (file.attrs["distance"], file.attrs["dimension"]) == ("euclidean", 3)
        assert [file[name].dtype for name in ("train", "neighbors", "distances")] == ["f4", "i4", "f4"]
        np.testing.assert_array_equal(file["train"], POINTS)
        np.testing.assert_array_equal(file["test"], POINTS)
        np.testing.assert_array_equal(file["neighbors"], EXPECTED.ids)
        np.testing.assert_array_equal(file["distances"], EXPECTED.distances.astype("f4"))


def test_ann_benchmarks_has_its_own_names_and_units(rankcover):
    bits = samples.integers(40, 16, below=2)
    rankcover.run("graph", save(bits), "--metric", "hamming", "-k", 3, "-o", "bits.hdf5")
    rankcover.run("graph", save(bits), "--metric", "cosine", "-k", 3, "-o", "cosine.hdf5")
    with h5py.File("bits.hdf5") as hamming, h5py.File("cosine.hdf5") as cosine:
        np.testing.assert_array_equal(
            hamming["distances"], oracle.nearest(oracle.hamming(bits), 3).distances / 16
        )
        assert cosine.attrs["distance"] == "angular"


def test_points_that_need_float64_only_in_a_later_file_are_not_rounded(rankcover):
    rankcover.run("graph", save(POINTS, "a.npy"), save(POINTS + 0.1, "b.npy"), "-k", 1, "-o", "graph.hdf5")
    with h5py.File("graph.hdf5") as file:
        np.testing.assert_array_equal(file["train"], np.vstack([POINTS, POINTS + 0.1]))


def test_standard_output(rankcover, ranks):
    printed = rankcover.run("graph", save(POINTS), "-k", 5, "-o", "-", ranks=ranks).stdout
    assert printed == rankcover.graph_bytes("data.npy", "-k", 5, output="graph.csv").decode()


@pytest.mark.parametrize(("option", "join"), [("--union", np.logical_or), ("--mutual", np.logical_and)])
def test_union_and_mutual_graph(rankcover, option, join, ranks):
    graph = rankcover.graph(save(POINTS), "-k", 5, option, ranks=ranks)
    oracle.assert_same(graph, graph_of(join(listed(EXPECTED), listed(EXPECTED).T)))


def test_the_row_itself_stays_first_in_a_joined_graph(rankcover):
    graph = rankcover.graph(save(POINTS), "-k", 6, "--include-self", "--mutual")
    assert [ids[0] for ids in graph.ids] == list(range(150))
    others = Graph([ids[1:] for ids in graph.ids], [distances[1:] for distances in graph.distances])
    oracle.assert_same(others, graph_of(listed(EXPECTED) & listed(EXPECTED).T))


@pytest.mark.slow
def test_a_union_that_overflows_to_disk(rankcover, ranks):
    rows, k = 100_000, 20
    directed = rankcover.graph(save(samples.gaussian(rows, 2)), "-k", k)
    matrix = scipy.sparse.csr_matrix(
        (directed.distances.ravel(), directed.ids.ravel(), k * np.arange(rows + 1))
    )
    rankcover.run("graph", "data.npy", "-k", k, "--union", "--threads", 2, "-o", "union.csr.npz", ranks=ranks)
    union, expected = scipy.sparse.load_npz("union.csr.npz"), matrix.maximum(matrix.T)
    assert union.nnz == expected.nnz
    assert (union != expected).nnz == 0
    assert sorted(path.name for path in Path().iterdir()) == ["data.npy", "graph.npz", "union.csr.npz"]


@pytest.mark.parametrize(
    ("question", "directed", "join"),
    [
        (("-k", 5), EXPECTED, np.logical_or),
        (("-k", 6, "--include-self", "--mutual"), EXPECTED, np.logical_and),
        (("--radius", 1.5), oracle.within(DISTANCES, 1.5), np.logical_or),
    ],
    ids=["union", "mutual", "radius"],
)
def test_weighted_edge_list_has_each_edge_once(rankcover, question, directed, join, ranks):
    rankcover.run("graph", save(POINTS), *question, "-o", "graph.ncol", ranks=ranks)
    lines = np.loadtxt("graph.ncol")
    pairs = np.argwhere(np.triu(join(listed(directed), listed(directed).T)))
    np.testing.assert_array_equal(lines[:, :2], pairs)
    weights = umap_weights(directed)
    np.testing.assert_allclose(
        lines[:, 2], (weights + weights.T - weights * weights.T)[tuple(pairs.T)], atol=1e-7
    )
    assert (lines[:, 2] > 0).all()


@pytest.mark.parametrize("output", ["graph.hdf5", "graph.h5ad", "graph.ncol"])
def test_the_bytes_do_not_depend_on_ranks_or_threads(rankcover, output):
    question = save(samples.gaussian(5000, 2)), "-k", 8
    alone = rankcover.graph_bytes(*question, "--threads", 1, output=output)
    assert rankcover.graph_bytes(*question, "--threads", 2, output=output, ranks=3) == alone


@pytest.mark.parametrize(
    ("arguments", "naming"),
    [
        (("--radius", 1, "-o", "graph.ivecs"), ["radius", "npz"]),
        (("--radius", 1, "-o", "graph.h5ad"), ["radius"]),
        (("-k", 2, "--union", "-o", "graph.hdf5"), ["--union"]),
        (("-k", 2, "--union", "--mutual", "-o", "graph.npz"), ["--mutual"]),
        (("-k", 2, "--metric", "dot", "-o", "graph.ncol"), ["dot", "cosine"]),
        (("-k", 1, "--include-self", "-o", "graph.h5ad"), ["--include-self"]),
    ],
)
def test_what_a_format_cannot_hold_is_refused(rankcover, arguments, naming):
    rankcover.refuses("graph", save(POINTS), *arguments, naming=naming)


@pytest.mark.parametrize("output", ["graph.hdf5", "graph.h5ad"])
def test_a_full_disk_inside_hdf5_leaves_the_earlier_output(rankcover, output):
    size = len(rankcover.graph_bytes(save(POINTS), "-k", 5, output=output))
    Path(output).write_text("earlier")
    result = rankcover.attempt(
        "graph", "data.npy", "-k", 5, "-o", output, wrapper=["prlimit", f"--fsize={size - 1}"]
    )
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1), result.stderr
    assert Path(output).read_text() == "earlier"
    assert sorted(path.name for path in Path().iterdir()) == ["data.npy", output]
