"""An index that stays in memory."""

from __future__ import annotations

import tempfile
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rankcover import _core
from rankcover._arguments import (
    Data,
    Lists,
    Matrices,
    Options,
    as_matrices,
    core_options,
    core_rows,
    count_rows,
    optional_float,
    whole_number,
)

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class Index:
    """A copy of the rows of X, indexed for queries. They have the ids 0, 1, 2 and so on.

    The arguments are those of `graph`. Calls from several threads take turns.
    """

    def __init__(
        self, X: Data, metric: str = "euclidean", *, recall: float | None = None, **options: Unpack[Options]
    ) -> None:
        self._threads = options.get("threads")
        self._index = _core.build(core_rows(X), core_options(metric, recall, False, options))

    @classmethod
    def load(cls, folder: str | PathLike[str], *, threads: int | None = None) -> Self:
        """Opens a folder from `save` or from `rankcover build`."""
        index = cls.__new__(cls)
        index._open(folder, threads)
        return index

    def save(self, folder: str | PathLike[str]) -> None:
        """Writes a folder that the command line can use too. It replaces an index, but nothing else."""
        self._index.save(folder)

    def __len__(self) -> int:
        return self._index.size()

    def query(
        self, X: Data, k: int, *, recall: float | None = None, epsilon: float | None = None
    ) -> Matrices:
        """Returns `(ids, distances)` of the k nearest rows to each row of X."""
        tolerance = optional_float(recall), optional_float(epsilon)
        return as_matrices(self._index.query(core_rows(X), whole_number("k", k), *tolerance), k)

    def query_radius(
        self, X: Data, radius: float, *, recall: float | None = None, epsilon: float | None = None
    ) -> Lists:
        """Returns `(ids, distances, indptr)`, as `radius_graph` does."""
        tolerance = optional_float(recall), optional_float(epsilon)
        return self._index.query_radius(core_rows(X), float(radius), *tolerance)

    def add(self, X: Data) -> NDArray[np.int64]:
        """Returns the new rows' ids. Ids are never reused."""
        rows = core_rows(X)
        return self._index.add(rows) + np.arange(count_rows(rows), dtype=np.int64)

    def remove(self, ids: ArrayLike) -> None:
        """Removes nothing if any id is not in the index."""
        array = np.ravel(ids)
        if array.size and array.dtype.kind not in "iu":
            raise TypeError(f"ids must be whole numbers, not {array.dtype}")
        self._index.remove(array.astype(np.int64))

    def __getstate__(self) -> tuple[dict[str, bytes], int | None]:
        with tempfile.TemporaryDirectory() as folder:
            self.save(folder)
            return {file.name: file.read_bytes() for file in Path(folder).iterdir()}, self._threads

    def __setstate__(self, state: tuple[dict[str, bytes], int | None]) -> None:
        files, threads = state
        with tempfile.TemporaryDirectory() as folder:
            for name, content in files.items():
                Path(folder, name).write_bytes(content)
            self._open(folder, threads)

    def _open(self, folder: str | PathLike[str], threads: int | None) -> None:
        self._threads = threads
        self._index = _core.load(folder, whole_number("threads", threads or 0))
