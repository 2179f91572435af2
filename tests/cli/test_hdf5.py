"""HDF5 and AnnData as input, and AnnData as output. tests/interop checks the same with the real packages."""

import csv
import gzip
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.sparse

import oracle
import samples
from harness import Graph

POINTS = samples.integers(120, 5, below=100)
EXPECTED = oracle.nearest(oracle.euclidean(POINTS), 4)
COUNTS = samples.word_counts(120)
CELLS = [f"cell-{row}" for row in range(120)]


def mark(element, kind, version, **attributes):
    element.attrs.update({"encoding-type": kind, "encoding-version": version, **attributes})
    return element


def add_sparse(file, path, matrix):
    group = mark(file.create_group(path), f"{matrix.format}_matrix", "0.1.0", shape=matrix.shape)
    group.update(data=matrix.data, indices=matrix.indices, indptr=matrix.indptr)


def write_current(file):
    mark(file, "anndata", "0.1.0")
    mark(file.create_group("obs"), "dataframe", "0.2.0", _index="barcode")["barcode"] = CELLS
    add_sparse(file, "X", scipy.sparse.csr_matrix(COUNTS))
    add_sparse(file, "layers/counts", scipy.sparse.csc_matrix(COUNTS))
    add_sparse(file, "obsp/distances", scipy.sparse.eye(120, format="csr"))
    file.create_dataset("obsm/X_pca", data=POINTS, dtype="f4", chunks=(7, 2), compression="gzip")
    file.update({"varm/PCs": np.ones((150, 5)), "var/_index": ["gene"] * 150, "uns/note": "kept"})


def write_legacy(file):
    file["obs"] = np.array([(cell, 1) for cell in CELLS], [("index", "S12"), ("batch", "i1")])
    file["obsm"] = np.array([((0, 0), row) for row in POINTS], [("X_umap", "f8", 2), ("X_pca", "f4", 5)])
    file["var"] = np.zeros(150, [("index", "S4")])


def write_with_listed_keys(file):
    mark(file, "anndata", "0.1.0").create_group("var")
    obs = mark(file.create_group("obs"), "dataframe", "0.3.0", **{"df:shape": [120, 1], "df:index": 0})
    obs.update({"columns": [""], "column_0/values": CELLS, "column_0/mask": np.zeros(120, bool)})
    obsm = mark(file.create_group("obsm"), "dict", "0.2.0")
    obsm.update(keys=["a/b", "X_pca"], item_0=np.zeros((120, 2)), item_1=POINTS)
    mark(file.create_group("uns"), "dict", "0.2.0").update(keys=["note"], item_0="kept")


def anndata(write=write_current):
    with h5py.File("cells.h5ad", "w") as file:
        write(file)
    return "cells.h5ad"


def everything_in(name):
    found = {}

    def add(path, element):
        values = np.asarray(element[()]).tolist() if isinstance(element, h5py.Dataset) else None
        found[path] = repr((dict(element.attrs), values))

    with h5py.File(name) as file:
        file.visititems(add)
    return found


def stored_graph(name):
    with h5py.File(name) as file:
        matrix = file["obsp/distances"]
        np.testing.assert_array_equal(matrix["indptr"], 4 * np.arange(121))
        return Graph(*(matrix[array][()].reshape(-1, 4) for array in ("indices", "data")))


@pytest.mark.parametrize(
    "storage",
    [
        {"dtype": "f4"},
        {"dtype": ">i8", "chunks": (11, 2), "compression": "gzip", "shuffle": True},
        {"dtype": "f2"},
    ],
    ids=["plain", "chunked", "half"],
)
def test_the_only_matrix_is_read(rankcover, storage, ranks):
    with h5py.File("data.h5", "w", userblock_size=512) as file:
        file.create_dataset("deep/down", data=POINTS, **storage)
        file["labels"] = np.arange(120)
    oracle.assert_same(rankcover.graph("data.h5", "-k", 4, ranks=ranks), EXPECTED)


def test_ann_benchmarks_sets_dense_and_sparse(rankcover, ranks):
    bits = COUNTS > 0
    with h5py.File("data.hdf5", "w") as file:
        file.update(train=POINTS, test=bits)
    with h5py.File("sets.hdf5", "w") as file:
        file.update(train=bits.nonzero()[1], size_train=bits.sum(axis=1))
    oracle.assert_same(rankcover.graph("data.hdf5", "-k", 4, ranks=ranks), EXPECTED)
    for data in ("data.hdf5", "--dataset", "test"), ("sets.hdf5",):
        graph = rankcover.graph(*data, "--metric", "jaccard", "-k", 4, ranks=ranks)
        oracle.assert_same(graph, oracle.nearest(oracle.jaccard(bits), 4))


def test_what_is_not_all_there_or_not_numbers_is_refused(rankcover):
    with h5py.File("other.h5", "w") as file:
        file["points"] = POINTS
    with h5py.File("data.h5", "w") as file:
        file.create_dataset("unwritten", (10**12, 100), "f4", chunks=(10, 10))[0] = 1
        file.create_dataset("empty", (10**9, 100), "f4")
        file.create_dataset("lzf", data=POINTS, compression="lzf")
        file.create_dataset("outside", (120, 5), "u1", external=[("other.h5", 0, 600)])
        file.update(link=h5py.ExternalLink("other.h5", "points"), words=CELLS, gap=[[1, 2], [3, np.nan]])
    for dataset, naming in {
        "unwritten": ["promises"],
        "empty": ["promises"],
        "lzf": ["gzip"],
        "outside": ["other files"],
        "link": ["--dataset", "gap"],
        "words": ["numbers"],
        "gap": ["row 2", "column 2"],
    }.items():
        rankcover.refuses_graph("data.h5", "--dataset", dataset, "-k", 1, naming=[dataset, *naming])
    rankcover.refuses_graph("data.h5", "-k", 1, naming=["--dataset", "lzf"], ranks=3)
    Path("cut.h5").write_bytes(Path("other.h5").read_bytes()[:-9])
    rankcover.refuses_graph("cut.h5", "-k", 1, naming=["cut short"], ranks=3)


@pytest.mark.parametrize("write", [write_current, write_legacy, write_with_listed_keys])
def test_anndata_gives_principal_components_and_cell_names(rankcover, write, ranks):
    rankcover.run("graph", anndata(write), "--row-names", "-k", 4, "-o", "graph.csv", ranks=ranks)
    edges = [line[:2] for line in csv.reader(Path("graph.csv").read_text().splitlines()[1:])]
    assert edges == [[CELLS[row], CELLS[other]] for row, ids in enumerate(EXPECTED.ids) for other in ids]


@pytest.mark.parametrize("dataset", ["X", "counts"])
def test_anndata_sparse_matrices(rankcover, dataset, ranks):
    graph = rankcover.graph(anndata(), "--dataset", dataset, "-k", 4, ranks=ranks)
    oracle.assert_same(graph, oracle.nearest(oracle.euclidean(COUNTS), 4))


def test_anndata_output_adds_the_graph_and_changes_nothing_else(rankcover, ranks):
    Path("cells.h5ad.gz").write_bytes(gzip.compress(Path(anndata()).read_bytes()))
    for data in "cells.h5ad", "cells.h5ad.gz":
        rankcover.run("graph", data, "-k", 5, "--include-self", "-o", "graph.h5ad", ranks=ranks)
        oracle.assert_same(stored_graph("graph.h5ad"), EXPECTED)
        before, after = everything_in("cells.h5ad"), everything_in("graph.h5ad")
        changed = {"/".join(path.split("/")[:2]) for path, _ in before.items() ^ after.items()}
        assert changed == {"obsp/distances", "obsp/connectivities", "uns/neighbors"}
    with h5py.File("graph.h5ad") as file:
        settings = file["uns/neighbors/params"]
        assert (settings["n_neighbors"][()], settings["use_rep"][()]) == (5, b"X_pca")


def test_anndata_output_extends_a_list_of_keys(rankcover):
    rankcover.run("graph", anndata(write_with_listed_keys), "-k", 4, "-o", "graph.h5ad")
    with h5py.File("graph.h5ad") as file:
        assert list(file["uns/keys"]) == [b"note", b"neighbors"]
        assert (file["uns/item_0"][()], file["uns/item_1/params/n_neighbors"][()]) == (b"kept", 5)


def test_anndata_replaces_its_input_only_when_told_to(rankcover, ranks):
    arguments = "graph", anndata(), "-k", 4, "-o", "cells.h5ad"
    rankcover.refuses(*arguments, naming=["--in-place"], ranks=ranks)
    rankcover.run(*arguments, "--in-place", ranks=ranks)
    oracle.assert_same(stored_graph("cells.h5ad"), EXPECTED)
    assert "edges:   480" in rankcover.run("info", "cells.h5ad").stdout


def test_a_graph_that_anndata_cannot_take_is_refused(rankcover):
    rankcover.refuses(
        "graph", anndata(), "--dataset", "varm/PCs", "-k", 4, "-o", "graph.h5ad", naming=[150, 120]
    )
    rankcover.refuses("graph", "-", "-k", 1, "-o", "graph.h5ad", stdin="1,2\n3,4\n", naming=["pipe"])
    with h5py.File("cells.h5ad", "r+") as file:
        del file["obsm/X_pca"]
    rankcover.refuses_graph(
        "cells.h5ad", "-k", 4, naming=["X_pca", "--dataset", "layers/counts", "scanpy.pp.pca"]
    )


def test_cell_rangers_matrix_has_a_row_for_each_cell(rankcover, ranks):
    genes_by_cells = scipy.sparse.csc_matrix(COUNTS.T)
    with h5py.File("counts.h5", "w") as file:
        group = file.create_group("matrix")
        group.update({name: getattr(genes_by_cells, name) for name in ("data", "indices", "indptr", "shape")})
        group["barcodes"] = CELLS
    scipy.sparse.save_npz("counts.npz", scipy.sparse.csr_matrix(COUNTS))
    expected = rankcover.graph_bytes("counts.npz", "-k", 4)
    assert rankcover.graph_bytes("counts.h5", "-k", 4, ranks=ranks) == expected
