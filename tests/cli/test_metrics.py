"""Every other metric and kind of data equals brute force, for every index that accepts it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import oracle
import samples
import writers
from harness import save

WITH_COORDINATES = ("scan", "kd", "cover", "auto")
WITHOUT_COORDINATES = ("scan", "cover", "auto")


@dataclass
class Scenario:
    options: str
    points: Any
    brute_force: Callable
    indexes: tuple = WITH_COORDINATES
    file: str = "data.npy"
    write: Callable = lambda name, points: save(points, name)

    @cached_property
    def distances(self):
        return self.brute_force(self.points)

    def graph(self, rankcover, *arguments, **options):
        self.write(self.file, self.points)
        return rankcover.graph(self.file, *self.options.split(), *arguments, **options)


def dense(options, points, p, **parameters):
    return Scenario(options, points, partial(oracle.minkowski, p=p, **parameters))


def bits(options, points, brute_force):
    return Scenario(options, points, brute_force, WITHOUT_COORDINATES)


def sparse(options, points, brute_force, indexes=WITHOUT_COORDINATES):
    return Scenario(options, points, brute_force, indexes, "data.npz", writers.write_scipy)


def strings(points, file, write):
    return Scenario("--metric edit", points, oracle.edit, WITHOUT_COORDINATES, file, write)


def unpacked(brute_force):
    return lambda packed: brute_force(np.unpackbits(packed, axis=1))


REALS = samples.clusters(400, 5)
TIES = samples.integers(400, 6, below=5)
BITS = (samples.random().random((300, 70)) < 0.1).astype(np.uint8)
BITS[[5, 200]] = 0
CODES = samples.integers(300, 33, below=256)
COUNTS = samples.word_counts(200)
SPARSE_REALS = samples.sparse_reals(200)
WEIGHTS = np.array([1, 0.3, 4, 0, 2])
WEIGHTED = "--weights 1,0.3,4,0,2"

SCENARIOS = {
    "manhattan": dense("--metric manhattan", TIES, 1),
    "chebyshev": dense("--metric chebyshev", TIES, np.inf),
    "minkowski": dense("--metric minkowski:p=3", REALS, 3),
    "weights": dense(WEIGHTED, REALS, 2, weights=WEIGHTS),
    "weights-manhattan": dense(f"{WEIGHTED} --metric manhattan", REALS, 1, weights=WEIGHTS),
    "box": dense("--box 4", REALS, 2, box=4),
    "box-partly-open": dense("--box 5,0,5,0,7,5 --metric manhattan", TIES, 1, box=[5, 0, 5, 0, 7, 5]),
    "cosine": Scenario("--metric cosine", REALS, oracle.cosine),
    "cosine-wide": Scenario("--metric cosine", samples.clusters(200, 140), oracle.cosine),
    "angle": Scenario("--metric angle", samples.gaussian(400, 8), oracle.angle),
    "dot": Scenario("--metric dot", REALS, oracle.dot),
    "haversine": Scenario("--metric haversine", samples.places(400), oracle.haversine),
    "hamming": bits("--metric hamming", BITS, oracle.hamming),
    "jaccard": bits("--metric jaccard", BITS, oracle.jaccard),
    "hamming-packed": bits("--metric hamming --packed", CODES, unpacked(oracle.hamming)),
    "jaccard-packed": bits("--metric jaccard --packed", CODES, unpacked(oracle.jaccard)),
    "sparse-euclidean": sparse("", COUNTS, oracle.euclidean),
    "sparse-cosine": sparse("--metric cosine", SPARSE_REALS, oracle.cosine),
    "sparse-angle": sparse("--metric angle", SPARSE_REALS, oracle.angle),
    "sparse-dot": sparse("--metric dot", SPARSE_REALS, oracle.dot, ("scan", "auto")),
    "sparse-jaccard": sparse("--metric jaccard", COUNTS, oracle.jaccard),
    "tfidf": sparse("--metric cosine --tfidf", COUNTS, lambda counts: oracle.cosine(oracle.tfidf(counts))),
    "edit": strings(samples.strings(200, "abé字😀", 9), "words.txt", writers.write_lines),
    "edit-fasta": strings(samples.strings(30, "ACGT", 150), "genes.fasta", writers.write_fasta),
}
each_scenario_and_index = pytest.mark.parametrize(
    ("scenario", "index"),
    [pytest.param(s, index, id=f"{name}-{index}") for name, s in SCENARIOS.items() for index in s.indexes],
)


@each_scenario_and_index
def test_nearest(rankcover, scenario, index, each_rank_count):
    graph = scenario.graph(rankcover, "-k", 12, "--index", index, ranks=each_rank_count)
    oracle.assert_same(graph, oracle.nearest(scenario.distances, 12))


@each_scenario_and_index
def test_radius(rankcover, scenario, index, each_rank_count):
    radius = oracle.telling_radius(scenario.distances)
    graph = scenario.graph(rankcover, f"--radius={radius}", "--index", index, ranks=each_rank_count)
    oracle.assert_same(graph, oracle.within(scenario.distances, radius))


@pytest.mark.parametrize("scenario", SCENARIOS.values(), ids=SCENARIOS)
def test_bytes_do_not_depend_on_index_ranks_or_instruction_set(rankcover, scenario):
    def output(*arguments, **options):
        scenario.graph(rankcover, "-k", 12, *arguments, **options)
        return Path("graph.npz").read_bytes()

    assert output("--index", "scan", env={"RANKCOVER_SIMD": "scalar"}) == output(ranks=3)


@pytest.mark.parametrize(
    ("name", "write"), [("data.svm", writers.write_libsvm), ("data.mtx", writers.write_matrix_market)]
)
def test_sparse_text_formats(rankcover, name, write, ranks):
    write(name, SPARSE_REALS)
    graph = rankcover.graph(name, "--metric", "cosine", "-k", 5, ranks=ranks)
    oracle.assert_same(graph, oracle.nearest(SCENARIOS["sparse-cosine"].distances, 5))
