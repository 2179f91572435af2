"""Runs each recipe of docs/recipes.md, and compares what it gives with the other tool's own neighbours."""

import os
import re
import subprocess
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
import scipy.sparse
import umap
from sklearn.cluster import DBSCAN
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import LocalOutlierFactor, kneighbors_graph

ROOT = Path(__file__).parents[2]
BINARY = Path(os.environ.get("RANKCOVER", ROOT / "build/rankcover")).resolve()
RECIPES = dict(
    section.split("\n", 1) for section in (ROOT / "docs/recipes.md").read_text().split("\n## ")[1:]
)

CLUSTERS = np.arange(90) % 3
POINTS = 8 * np.eye(5)[CLUSTERS] + np.random.default_rng(7).standard_normal((90, 5))
NAMES = ["-ing", "007", "NA", 'a "b", c', *(f"gene{row}" for row in range(4, 90))]


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(BINARY.parent), prepend=os.pathsep)
    np.save("points.npy", POINTS)
    pd.DataFrame(POINTS, NAMES, list("abcde")).to_csv("genes.csv")
    cells().write_h5ad("cells.h5ad", compression="gzip")


def cells():
    counts = scipy.sparse.random(90, 60, 0.2, "csr", random_state=1)
    obs = pd.DataFrame({"kind": pd.Categorical(CLUSTERS)}, NAMES)
    return anndata.AnnData(counts, obs, obsm={"X_pca": POINTS}, uns={"note": "kept"})


def follow(title):
    """Returns the variables that the recipe's Python leaves."""
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", RECIPES[title], re.DOTALL))
    subprocess.run(["bash", "-ec", blocks["sh"]], check=True, timeout=60)
    variables = {}
    exec(blocks["python"], variables)
    return variables


def scanpys_own(adata, **options):
    sc.pp.neighbors(adata, n_neighbors=15, use_rep="X_pca", transformer="sklearn", **options)
    return adata


def assert_close(ours, theirs):
    """UMAP solves for its weights in float32, to 1e-5."""
    assert ours.nnz == theirs.nnz
    np.testing.assert_allclose(ours.toarray(), theirs.toarray(), rtol=0, atol=2e-5)


def assert_clusters_stay_apart(embedding):
    nearest = kneighbors_graph(embedding, 1).indices
    np.testing.assert_array_equal(CLUSTERS[nearest], CLUSTERS)


def test_every_recipe_is_followed_here():
    assert set(re.findall(r'follow\("(.+?)"\)', Path(__file__).read_text())) == set(RECIPES)


def test_scanpy():
    adata, own = follow("scanpy")["adata"], scanpys_own(cells())
    for matrix in "distances", "connectivities":
        assert_close(adata.obsp[matrix], own.obsp[matrix])
    assert adata.uns["neighbors"] == own.uns["neighbors"]
    assert adjusted_rand_score(adata.obs["leiden"], CLUSTERS) == 1
    assert_clusters_stay_apart(adata.obsm["X_umap"])
    assert (adata.X != own.X).nnz == 0
    pd.testing.assert_series_equal(adata.obs["kind"], own.obs["kind"])
    assert adata.uns["note"] == "kept"


def test_leading_columns_are_recorded_as_scanpy_does():
    arguments = ["graph", "cells.h5ad", "--columns", "1-3", "-k", "14", "-o", "leading.h5ad"]
    subprocess.run([BINARY, *arguments], check=True, timeout=60)
    assert (
        anndata.read_h5ad("leading.h5ad").uns["neighbors"] == scanpys_own(cells(), n_pcs=3).uns["neighbors"]
    )


def test_scanpy_from_a_table():
    adata = follow("scanpy from a table")["adata"]
    assert (list(adata.obs_names), list(adata.var_names)) == (NAMES, list("abcde"))
    np.testing.assert_array_equal(adata.X, POINTS)
    assert adjusted_rand_score(adata.obs["leiden"], CLUSTERS) == 1


def test_anndata_reads_sparse_points_back():
    scipy.sparse.save_npz("counts.npz", cells().X)
    subprocess.run([BINARY, "graph", "counts.npz", "-k", "5", "-o", "counts.h5ad"], check=True, timeout=60)
    assert (anndata.read_h5ad("counts.h5ad").X != cells().X).nnz == 0


def test_umap():
    recipe = follow("UMAP")
    assert_close(recipe["model"].graph_, scanpys_own(cells()).obsp["connectivities"])
    assert_clusters_stay_apart(recipe["embedding"])
    # With other points but the same arrays, the same graph shows that UMAP did not search for itself.
    knn = recipe["knn"]["indices"], recipe["knn"]["distances"]
    other = umap.UMAP(n_neighbors=15, n_epochs=1, init="random", precomputed_knn=knn).fit(POINTS[::-1])
    assert_close(other.graph_, recipe["model"].graph_)


@pytest.mark.filterwarnings("error::sklearn.exceptions.EfficiencyWarning")
def test_scikit_learn():
    own = LocalOutlierFactor(n_neighbors=15).fit(POINTS)
    ours = follow("scikit-learn")["outliers"]
    np.testing.assert_allclose(ours.negative_outlier_factor_, own.negative_outlier_factor_)


@pytest.mark.filterwarnings("error::sklearn.exceptions.EfficiencyWarning")
def test_dbscan():
    labels = follow("DBSCAN")["labels"]
    assert labels.max() == 2
    np.testing.assert_array_equal(labels, DBSCAN(eps=2.5, min_samples=5).fit_predict(POINTS))


def test_scipy():
    recipe, directed = follow("SciPy"), kneighbors_graph(POINTS, 10, mode="distance")
    assert_close(recipe["graph"], directed.minimum(directed.T))
    assert len(set(zip(recipe["components"], CLUSTERS, strict=True))) == recipe["count"] >= 3


def test_igraph_and_leiden():
    recipe = follow("igraph and Leiden")
    assert adjusted_rand_score([recipe["community_of_row"][row] for row in range(90)], CLUSTERS) == 1
    graph = recipe["graph"]
    assert graph.is_simple()
    by_id = np.argsort([int(name) for name in graph.vs["name"]])
    weights = graph.get_adjacency_sparse("weight")[by_id][:, by_id]
    assert_close(weights, scanpys_own(cells()).obsp["connectivities"])


def test_pandas():
    edges = follow("pandas, with names")["edges"]
    assert list(edges["source"][::5]) == NAMES
    assert list(edges["target"]) == [NAMES[row] for row in kneighbors_graph(POINTS, 5).indices]


def test_near_duplicates():
    random = np.random.default_rng(3)
    originals = random.standard_normal((60, 32))
    near = 3 * originals[:10] + 0.05 * random.standard_normal((10, 32))
    np.save("points.npy", np.vstack([originals, near, originals[10:20]]))
    recipe = follow("Near-duplicates")
    assert recipe["kept_rows"].tolist() == list(range(60))
    assert [rows.tolist() for rows in recipe["duplicates"]] == [[row, 60 + row] for row in range(20)]


def test_friends_of_friends():
    # One halo lies across a corner of the box, and each file holds some of every halo.
    centres = np.array([[0, 100, 0], [50, 50, 50], [20, 70, 99.99]])
    positions = centres[CLUSTERS] + 0.02 * np.random.default_rng(5).standard_normal((90, 3))
    for number, rows in enumerate(np.array_split(np.arange(90), 12)):
        with h5py.File(f"snap.{number}.hdf5", "w") as file:
            file["PartType1/Coordinates"] = positions[rows]
            file["PartType1/ParticleIDs"] = 1000 + rows
    halo_of_particle = follow("Friends-of-friends")["halo_of_particle"]
    assert adjusted_rand_score(halo_of_particle[1000 + np.arange(90)], CLUSTERS) == 1
