"""Brute-force neighbours of sampled rows, and the checks of a result against them."""

from pathlib import Path

import numpy as np

from bench.cases import Case
from bench.formats import Array, Graph, count_rows, read_points
from bench.metrics import is_free_of_rounding, make_measure

ESTIMATE_STRIDE = 20
_DEPTH = 100  # One cached answer serves every k up to this.
_FLOAT32_SLACK = 1e-6
_FLOAT64_SLACK = 1e-12


class WrongResultError(Exception):
    pass


def _sample_rows(total: int, wanted: int) -> Array:
    """Random rows, a quarter of them among those that an estimating run answers."""
    shuffled = np.random.default_rng(2).permutation(total)
    strided = shuffled[shuffled % ESTIMATE_STRIDE == 0][: wanted // 4]
    return np.concatenate([strided, shuffled[~np.isin(shuffled, strided)][: wanted - len(strided)]])


class Truth:
    def __init__(self, path: Path, case: Case, queries: Path | None = None) -> None:
        points = read_points(path)
        self._stored = count_rows(points)
        # Queries from elsewhere are numbered after the stored rows.
        self._first = self._stored if queries else 0
        if queries:
            points = np.concatenate([points, read_points(queries)])
        self._total = count_rows(points) - self._first
        self._k = case.k
        self._measure = make_measure(points, case)
        self._ties_are_certain = is_free_of_rounding(points, case)
        self._rows = self._first + _sample_rows(self._total, case.checked_rows)

        edges = len(self._rows) * (case.mean_degree or 0)
        depth = min(max(_DEPTH, case.k, edges + 1), self._stored - 1)
        stem = f"{path.stem}-{queries.stem}" if queries else path.stem
        cache = path.with_name(f"{stem}.{case.metric}-{len(self._rows)}x{depth}.truth.npy")
        if not cache.exists() or cache.stat().st_mtime < path.stat().st_mtime:
            np.save(cache, [self._nearest(row, depth) for row in self._rows])
        self._ids = np.load(cache)
        self._distances = np.array([self._measure(*pair) for pair in zip(self._rows, self._ids, strict=True)])
        self.radius = (
            float(np.sort(self._distances, axis=None)[edges - 1 : edges + 1].mean()) if edges else None
        )

    def require_exact(self, graph: Graph) -> None:
        """Demands the true ids in the true order, ties going to the smaller id, and the true distances."""
        self._require_rows(graph, 1)
        for sample, row in enumerate(self._rows):
            true_ids, true_distances = self._expected(sample)
            ids, distances = graph.row(row - self._first)
            if not (
                (np.array_equal(ids, true_ids) or self._differs_only_in_near_ties(row, ids, true_distances))
                and np.allclose(distances, true_distances, _FLOAT32_SLACK, _FLOAT64_SLACK)
            ):
                raise WrongResultError(
                    f"row {row} has {ids} at {distances}, not {true_ids} at {true_distances}"
                )

    def recall(self, graph: Graph, stride: int) -> float:
        """The share of true neighbours found. A row as near as the last true one counts as well."""
        self._require_rows(graph, stride)
        found = wanted = 0
        for sample in np.flatnonzero((self._rows - self._first) % stride == 0):
            row = self._rows[sample]
            true_distances = self._expected(int(sample))[1]
            ids = graph.row((row - self._first) // stride)[0]
            ids = np.unique(ids[(ids != row) & (ids >= 0)][: None if self.radius else self._k])
            last = true_distances[-1] if len(true_distances) else 0
            reach = last + abs(last) * _FLOAT32_SLACK + _FLOAT64_SLACK
            found += min(len(true_distances), int((self._measure(row, ids) <= reach).sum()))
            wanted += len(true_distances)
        return found / wanted

    def _nearest(self, row: int, depth: int) -> Array:
        distances = self._measure(row, slice(self._stored))
        distances[row : row + 1] = np.inf
        near = np.flatnonzero(distances <= np.partition(distances, depth - 1)[depth - 1])
        return near[np.argsort(distances[near], kind="stable")[:depth]]

    def _expected(self, sample: int) -> tuple[Array, Array]:
        kept = self._distances[sample] <= self.radius if self.radius else slice(self._k)
        return self._ids[sample][kept], self._distances[sample][kept]

    def _differs_only_in_near_ties(self, row: int, ids: Array, true_distances: Array) -> bool:
        return (
            not self._ties_are_certain
            and len(ids) == len(set(ids) - {row}) == len(true_distances)
            and np.allclose(self._measure(row, ids), true_distances, _FLOAT64_SLACK, _FLOAT64_SLACK)
        )

    def _require_rows(self, graph: Graph, stride: int) -> None:
        if len(graph) != (expected := len(range(0, self._total, stride))):
            raise WrongResultError(f"the result has {len(graph)} rows, not {expected}")
