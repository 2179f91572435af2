"""Float64 distances by brute force, sharing no code with rankcover."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from bench.cases import Case
from bench.formats import Array, Points
from bench.job import EARTH_RADIUS_KM

# The distances from one row to the given rows.
Measure = Callable[[int, Array | slice], Array]

_SCIPY_NAMES = {"manhattan": "cityblock"}


def make_measure(points: Points, case: Case) -> Measure:
    if case.metric == "edit":
        return _edit(np.array(points, dtype=object))
    if case.metric == "hamming":
        return lambda row, others: np.bitwise_count(points[others] ^ points[row]).sum(axis=1, dtype=float)
    values = points.astype(np.float64)
    if case.tfidf:
        return _tfidf_cosine(values)
    if case.metric == "haversine":
        return _haversine(np.radians(values))
    if case.box:
        return _periodic(values, case.box)
    if case.metric == "dot":
        return lambda row, others: -(values[others] @ values[row])
    if case.metric == "angle":
        return _angle(values / np.linalg.norm(values, axis=1, keepdims=True))
    if case.metric == "minkowski:p=3":
        return lambda row, others: cdist(values[row, None], values[others], "minkowski", p=3)[0]
    if case.metric == "jaccard":
        values = values != 0
    name = _SCIPY_NAMES.get(case.metric, case.metric)
    return lambda row, others: cdist(values[row, None], values[others], name)[0]


def is_free_of_rounding(points: Points, case: Case) -> bool:
    """Whether every float64 implementation must see the same ties."""
    if case.metric in ("edit", "hamming"):
        return True
    return case.metric in ("euclidean", "manhattan", "chebyshev") and bool((points == points.round()).all())


def _edit(words: Array) -> Measure:
    from rapidfuzz import distance, process

    scorer = distance.Levenshtein.distance
    return lambda row, others: process.cdist([words[row]], words[others], scorer=scorer)[0].astype(float)


def _tfidf_cosine(counts: Points) -> Measure:
    from sklearn.feature_extraction.text import TfidfTransformer

    rows = TfidfTransformer().fit_transform(counts)

    def measure(row: int, others: Array | slice) -> Array:
        query = rows[row].toarray()[0]
        return np.asarray(1 - (rows @ query if isinstance(others, slice) else rows[others] @ query))

    return measure


def _haversine(radians: Array) -> Measure:
    cosines = np.cos(radians[:, 0])

    def measure(row: int, others: Array | slice) -> Array:
        north, east = (np.sin((radians[others] - radians[row]) / 2) ** 2).T
        half_chord = np.sqrt(np.minimum(1, north + cosines[row] * cosines[others] * east))
        return np.asarray(2 * EARTH_RADIUS_KM * np.arcsin(half_chord))

    return measure


def _angle(units: Array) -> Measure:
    return lambda row, others: 2 * np.arcsin(np.linalg.norm(units[others] - units[row], axis=1) / 2)


def _periodic(values: Array, length: float) -> Measure:
    def measure(row: int, others: Array | slice) -> Array:
        gaps = np.abs(values[others] - values[row])
        return np.asarray(np.linalg.norm(np.minimum(gaps, length - gaps), axis=1))

    return measure
