"""Brute force in float64. Each metric gives the matrix of all distances between rows."""

import numpy as np

from harness import Graph


def minkowski(points, p, weights=1, box=0):
    points = np.asarray(points, float)
    gaps = np.abs(points[:, None] - points)
    for axis, length in enumerate(np.broadcast_to(box, points.shape[1])):
        if length:
            wrapped = gaps[..., axis] % length
            gaps[..., axis] = np.minimum(wrapped, length - wrapped)
    if p == np.inf:
        return (gaps * weights).max(axis=2)
    return (gaps**p * weights).sum(axis=2) ** (1 / p)


def euclidean(points, **options):
    return minkowski(points, 2, **options)


def dot(points):
    points = np.asarray(points, float)
    return -(points[:, None] * points).sum(axis=2)


def _unit_rows(points):
    points = np.asarray(points, float)
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    return points / np.where(lengths == 0, 1, lengths)


def cosine(points):
    return 1 + dot(_unit_rows(points))


def angle(points):
    return np.arccos(np.clip(-dot(_unit_rows(points)), -1, 1))


def hamming(bits):
    return (bits[:, None] != bits).sum(axis=2).astype(float)


def jaccard(points):
    present = points != 0
    return hamming(present) / np.maximum(1, (present[:, None] | present).sum(axis=2))


def haversine(degrees):
    latitude, longitude = np.radians(degrees).T
    north = np.sin((latitude[:, None] - latitude) / 2) ** 2
    east = np.sin((longitude[:, None] - longitude) / 2) ** 2
    return 2 * 6371 * np.arcsin(np.sqrt(north + np.outer(np.cos(latitude), np.cos(latitude)) * east))


def _levenshtein(first, second):
    costs = range(len(second) + 1)
    for i, a in enumerate(first):
        above, costs = costs, [i + 1]
        for j, b in enumerate(second):
            costs.append(min(above[j] + (a != b), above[j + 1] + 1, costs[j] + 1))
    return costs[-1]


def edit(strings):
    lower = np.zeros((len(strings), len(strings)))
    for i, first in enumerate(strings):
        lower[i, :i] = [_levenshtein(first, second) for second in strings[:i]]
    return lower + lower.T


def tfidf(counts):
    documents_with_word = (counts != 0).sum(axis=0)
    return _unit_rows(counts * (1 + np.log((1 + len(counts)) / (1 + documents_with_word))))


def _others_in_order(matrix):
    order = np.argsort(matrix, axis=1, kind="stable")
    return order[order != np.arange(len(matrix))[:, None]].reshape(len(matrix), -1)


def nearest(matrix, k):
    ids = _others_in_order(matrix)[:, :k]
    return Graph(ids, np.take_along_axis(matrix, ids, axis=1))


def within(matrix, radius):
    ids = [order[row[order] <= radius] for row, order in zip(matrix, _others_in_order(matrix), strict=True)]
    return Graph(ids, [row[kept] for row, kept in zip(matrix, ids, strict=True)])


def telling_radius(matrix):
    """A radius with a few neighbours a row: on a distance where all are whole, or else clear of any."""
    radius = np.sort(nearest(matrix, 5).distances[:, -1])[len(matrix) // 2]
    if (matrix == matrix.round()).all():
        return float(radius)
    return float(radius + matrix[matrix > radius + 1e-9].min()) / 2


def assert_same(graph, expected):
    """The ids must be equal. The distances may differ by the order in which float64 terms were added."""
    assert [len(ids) for ids in graph.ids] == [len(ids) for ids in expected.ids]
    np.testing.assert_array_equal(np.concatenate(graph.ids), np.concatenate(expected.ids))
    distances = np.concatenate(graph.distances), np.concatenate(expected.distances)
    np.testing.assert_allclose(*distances, rtol=1e-12, atol=1e-13, equal_nan=False)
