"""The neighbours of every row."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rankcover import _core
from rankcover._arguments import (
    Data,
    Lists,
    Matrices,
    Options,
    as_matrices,
    core_options,
    core_rows,
    whole_number,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack


def graph(
    X: Data,
    k: int,
    metric: str = "euclidean",
    *,
    recall: float | None = None,
    include_self: bool = False,
    **options: Unpack[Options],
) -> Matrices:
    """Finds the k nearest other rows of every row of X.

    X is a matrix, a SciPy sparse matrix, or a list of strings for the metric "edit". The answer is exact
    unless `recall`, `epsilon` or an approximate `index` allows otherwise. With `include_self`, the row itself
    comes first and counts toward k. See `Options` for the other keywords.

    Returns `(indices, distances)`, each rows by k and nearest first. Ties go to the smaller index.
    """
    settings = core_options(metric, recall, include_self, options)
    return as_matrices(_core.graph(core_rows(X), whole_number("k", k), settings), k)


def radius_graph(
    X: Data,
    radius: float,
    metric: str = "euclidean",
    *,
    recall: float | None = None,
    include_self: bool = False,
    **options: Unpack[Options],
) -> Lists:
    """Like `graph`, for all other rows within the radius, boundary included.

    Returns `(indices, distances, indptr)`. Row i has the entries from `indptr[i]` to `indptr[i + 1]`.
    """
    return _core.radius_graph(
        core_rows(X), float(radius), core_options(metric, recall, include_self, options)
    )
