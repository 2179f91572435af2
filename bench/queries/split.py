"""An input with some rows held out as queries, and brute-force answers to check results against."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.formats import Array, read_points, write_points
from bench.inputs import Workspace, prepare
from bench.truth import WrongResultError

QUERIES = 10_000
CHECKED = 1_000
_DEPTH = 100
_SLACK = 1e-12


@dataclass(frozen=True)
class Split:
    base: Path
    queries: Path

    @classmethod
    def of(cls, space: Workspace, name: str, rows: int | None) -> "Split":
        whole = prepare(space, f"{name}.fbin", rows)
        split = cls(whole.with_suffix(".base.fbin"), whole.with_suffix(".queries.fbin"))
        if not split.queries.exists():
            points = read_points(whole)
            held_out = np.random.default_rng(3).permutation(len(points))[: min(QUERIES, len(points) // 5)]
            write_points(split.base, np.delete(points, held_out, axis=0))
            write_points(split.queries, points[held_out])
        return split

    @property
    def name(self) -> str:
        return self.base.name.split(".")[0].split("-")[-1]


class Answers:
    """The true neighbours of the first queries, in float64, with ties going to the smaller id."""

    def __init__(self, split: Split) -> None:
        self._base = read_points(split.base)
        self.queries = read_points(split.queries)[:CHECKED]
        if not (cache := split.base.with_suffix(".answers.npy")).exists():
            base = self._base.astype(np.float64)
            squares = np.einsum("ij,ij->i", base, base)
            blocks = np.array_split(self.queries.astype(np.float64), -(-len(self.queries) // 50))
            keys = (row for block in blocks for row in squares - 2 * block @ base.T)
            np.save(cache, [self._nearest(query, row) for query, row in enumerate(keys)])
        self.ids = np.load(cache)

    def recall(self, ids: Array) -> float:
        """A row as near as the last true neighbour counts as well."""
        k = ids.shape[1]
        found = [
            (
                self._distances(query, np.unique(row[row >= 0])) <= self._distances(query, true[k - 1 : k])
            ).sum()
            for query, (row, true) in enumerate(zip(ids.astype(np.int64), self.ids, strict=False))
        ]
        return float(np.mean(found) / k)

    def require_exact(self, ids: Array) -> None:
        for query, (row, true) in enumerate(zip(ids, self.ids[:, : ids.shape[1]], strict=False)):
            if not np.array_equal(row, true):
                raise WrongResultError(f"query {query} has {row}, not {true}")

    def _distances(self, query: int, rows: Array) -> Array:
        return np.asarray(np.linalg.norm(self._base[rows].astype(np.float64) - self.queries[query], axis=1))

    def _nearest(self, query: int, keys: Array) -> Array:
        """The keys come from a product, which rounds, so they only narrow the field."""
        last = np.partition(keys, _DEPTH - 1)[_DEPTH - 1]
        near = np.flatnonzero(keys <= last + _SLACK * np.abs(keys).max())
        return near[np.argsort(self._distances(query, near), kind="stable")[:_DEPTH]]
