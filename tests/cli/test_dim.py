"""The dim command."""

import json
from pathlib import Path

import numpy as np
import pytest

import oracle
import samples
import writers
from harness import save

ESTIMATES = ("expansion", "generalized", "doubling", "correlation")


def dim(rankcover, *arguments, **options):
    return json.loads(rankcover.run("dim", *arguments, "--json", **options).stdout)


def local_dimensions(path="local.csv"):
    table = np.genfromtxt(path, delimiter=",", skip_header=1)
    np.testing.assert_array_equal(table[:, 0], np.arange(len(table)))
    return table[:, 1]


def generalized(radii):
    ranks = np.arange(1, len(radii) + 1)
    medians = [
        np.median(np.log(ranks[further] / rank) / np.log(radii[further] / radius))
        for rank, radius in zip(ranks, radii, strict=True)
        if radius > 0 and (further := radii > radius).any()
    ]
    return np.median(medians) if medians else np.nan


def sierpinski(rows):
    corners = np.array([[0, 0], [1, 0], [0.5, 0.75**0.5]])
    return (corners[samples.random().integers(0, 3, (rows, 30))] * 0.5 ** np.arange(1, 31)[:, None]).sum(1)


def cube(rows, dimension, columns):
    axes = np.linalg.qr(samples.gaussian(columns, dimension, float))[0]
    return samples.random().random((rows, dimension)) @ axes.T


SHAPES = {
    "segment": (1, lambda rows: cube(rows, 1, 3)),
    "square": (2, lambda rows: cube(rows, 2, 2)),
    "triangle": (np.log2(3), sierpinski),
    "8-cube": (8, lambda rows: cube(rows, 8, 100)),
}


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_known_dimensions_are_recovered_within_the_documented_tolerances(rankcover, shape):
    truth, make = SHAPES[shape]
    figures = dim(rankcover, save(make(20_000)))
    flat = truth <= 2
    assert figures["generalized"] == pytest.approx(truth, rel=0.06 if flat else 0.2)
    assert figures["correlation"] == pytest.approx(truth, rel=0.03 if flat else 0.15)
    assert figures["spread"]["expansion"]["median"] == pytest.approx(truth, abs=0.5 if flat else 1.5)
    assert truth - 0.5 <= figures["expansion"] <= truth + 1.6
    assert truth - 0.5 <= figures["doubling"] <= truth + 1.6
    assert figures["scales"][0]["mean"] < 0.2
    assert figures["scales"][-1]["mean"] == 0
    assert "exact tree" in figures["meaning"]


def test_with_all_rows_sampled_the_figures_are_those_of_the_definitions(rankcover, ranks):
    points = samples.clusters(230, 4, float)
    points[:12] = points[0]
    matrix = oracle.euclidean(points)
    figures = dim(rankcover, save(points), "--local", "local.csv", ranks=ranks)
    local = local_dimensions()
    expected = [generalized(radii) for radii in oracle.nearest(matrix, 200).distances[::10]]
    np.testing.assert_allclose(local[::10], expected, rtol=1e-4)
    assert figures["generalized"] == pytest.approx(local.mean(), rel=1e-5)

    radii = np.outer(2.0 ** np.arange(-8, 6), 1 + np.arange(64) / 64).ravel()
    sizes = np.array([np.searchsorted(np.sort(row), radii, side="right") for row in matrix])
    growth = np.where(sizes[:, :-64] >= 10, sizes[:, 64:] / sizes[:, :-64], 2).max(axis=1)
    assert figures["expansion"] == pytest.approx(np.log2(growth.max()))
    assert figures["spread"]["expansion"]["median"] == pytest.approx(np.median(np.log2(growth)))
    assert figures["identical_pairs"] == pytest.approx(12 * 11 / (230 * 229))


@pytest.mark.slow
def test_only_the_seed_changes_the_figures(rankcover):
    data = save(samples.clusters(17_000, 3))

    def figures(*arguments, **options):
        found = dim(rankcover, data, "--sample", 50, *arguments, **options)
        return [found[key] for key in (*ESTIMATES, "spread", "scales")]

    assert figures("--threads", 1) == figures("--threads", 3) == figures(ranks=3) != figures("--seed", 1)


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["cosine", "angle", "haversine", "manhattan", "minkowski:p=3"])
def test_a_sphere_has_two_dimensions_under_any_metric(rankcover, metric):
    points = samples.gaussian(2500, 3, float)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    if metric == "haversine":
        points = np.degrees([np.arcsin(points[:, 2]), np.arctan2(points[:, 1], points[:, 0])]).T
    figures = dim(rankcover, save(points), "--metric", metric, "--sample", 100)
    assert [figures["generalized"], figures["correlation"]] == pytest.approx([2, 2], abs=0.2)


@pytest.mark.slow
def test_estimates_that_the_rows_cannot_raise_are_marked(rankcover):
    figures = dim(rankcover, save(samples.integers(2000, 400, 256)), "--sample", 20)
    assert [key for key in ESTIMATES if figures["spread"][key]["at_least"]] == ["expansion", "doubling"]
    assert "beat a scan" in figures["meaning"]


def test_one_outlier_moves_only_the_plain_mean(rankcover):
    points = samples.random().random((400, 3))
    before = dim(rankcover, save(points))["generalized"]
    points[7] = -9999
    figures = dim(rankcover, save(points))
    assert figures["generalized"] == pytest.approx(before, rel=0.02)
    assert figures["spread"]["generalized"]["mean"] > 2 * before


def test_weights_count(rankcover):
    figures = dim(rankcover, save(samples.random().random((1500, 3))), "--weights", "4,0,0", "--sample", 100)
    assert figures["generalized"] == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("metric", ["dot", "hamming", "jaccard", "edit", "cosine"])
def test_every_kind_of_data_gets_figures(rankcover, metric, ranks):
    data = save(samples.integers(150, 40, 2))
    if metric == "edit":
        Path(data := "words.txt").write_text("\n".join(samples.strings(150, "abc", 9)))
    if metric == "cosine":
        writers.write_scipy(data := "data.npz", samples.word_counts(150))
    figures = dim(rankcover, data, "--metric", metric, "--local", "local.csv", "-o", "dim.html", ranks=ranks)
    assert all(1 <= figures[key] < 100 for key in ESTIMATES)
    assert np.nanmean(local_dimensions()) == pytest.approx(figures["spread"]["generalized"]["mean"], rel=1e-5)


def test_zero_vectors_are_left_out_and_identical_rows_have_no_dimension(rankcover, ranks):
    points = samples.gaussian(50, 3)
    points[[0, 20]] = 0
    result = rankcover.run("dim", save(points), "--metric", "cosine", "--local", "local.csv", ranks=ranks)
    assert "2 zero vectors" in result.stdout
    assert np.flatnonzero(np.isnan(local_dimensions())).tolist() == [0, 20]
    figures = dim(rankcover, save(np.ones((300, 2))), "-o", "dim.html", ranks=ranks)
    assert [figures[key] for key in ESTIMATES] == [1, None, 0, None]


def test_bad_requests_are_refused(rankcover, ranks):
    Path("dim.html").write_text("an earlier page")
    rankcover.refuses("dim", save([1.0, 2]), "-o", "dim.html", naming=["data.npy", 2, 3], ranks=ranks)
    data = save(samples.gaussian(9, 2))
    rankcover.refuses("dim", data, "--local", data, naming=["replace", data], ranks=ranks)
    rankcover.refuses("dim", data, "--local", "x", "-o", "./x", naming=["replace"])
    rankcover.refuses("dim", data, "-o", "dim.html", "--local", "no/x.csv", naming=["folder"])
