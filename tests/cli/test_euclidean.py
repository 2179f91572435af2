"""The Euclidean graph equals brute force."""

from functools import cache

import numpy as np
import pytest

import oracle
import samples
from harness import save

INPUTS = {
    "clusters": samples.clusters(700, 3),
    "doubles": samples.gaussian(400, 12, np.float64),
    "ties": samples.integers(900, 5, below=3),
    "wide-bytes": samples.integers(300, 150, below=256),
    "wide-floats": samples.clusters(300, 140),
}


@cache
def distances(name):
    return oracle.euclidean(INPUTS[name])


@pytest.mark.parametrize("name", INPUTS)
def test_nearest(rankcover, name, index, each_rank_count):
    graph = rankcover.graph(save(INPUTS[name]), "-k", 10, "--index", index, ranks=each_rank_count)
    oracle.assert_same(graph, oracle.nearest(distances(name), 10))


@pytest.mark.parametrize("name", ["clusters", "ties", "wide-floats"])
def test_radius(rankcover, name, index, each_rank_count):
    radius = oracle.telling_radius(distances(name))
    graph = rankcover.graph(save(INPUTS[name]), "--radius", radius, "--index", index, ranks=each_rank_count)
    oracle.assert_same(graph, oracle.within(distances(name), radius))


@pytest.mark.parametrize("k", [1, 17, 100, 899])
def test_any_k_up_to_all_other_rows(rankcover, k, index):
    graph = rankcover.graph(save(INPUTS["ties"]), "-k", k, "--index", index, ranks=3)
    oracle.assert_same(graph, oracle.nearest(distances("ties"), k))


@pytest.mark.parametrize("index", ["scan", "kd", "cover"])
@pytest.mark.parametrize("sketch", ["yes", "no"])
def test_sketches_change_nothing_among_outliers_and_mixed_scales(rankcover, index, sketch):
    points = samples.gaussian(400, 70) * np.logspace(-3, 3, 70, dtype=np.float32)
    points[::97] *= 1e6
    graph = rankcover.graph(save(points), "-k", 10, "--index", f"{index}:sketch={sketch}")
    oracle.assert_same(graph, oracle.nearest(oracle.euclidean(points), 10))
