"""From what a caller may pass to what the compiled module takes."""

from __future__ import annotations

import operator
from typing import Any, Protocol, SupportsIndex, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rankcover import _core


class SparseMatrix(Protocol):
    def tocsr(self) -> Any: ...


Data: TypeAlias = ArrayLike | SparseMatrix
Matrices: TypeAlias = tuple[NDArray[np.int64], NDArray[np.float64]]
Lists: TypeAlias = tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.int64]]


class Options(TypedDict, total=False):
    """The further keyword arguments of a search. They are the command line's options of the same names."""

    index: str
    epsilon: float
    seed: int
    weights: ArrayLike | None
    box: ArrayLike | None
    packed: bool
    tfidf: bool
    threads: int | None


def whole_number(name: str, value: SupportsIndex) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not 0 <= number < 2**64:
        raise ValueError(f"{name} must not be negative or above 2**64 - 1, as {number} is")
    return number


def optional_float(value: float | None) -> float | None:
    return None if value is None else float(value)


def core_options(metric: str, recall: float | None, include_self: bool, more: Options) -> _core.Options:
    if unknown := more.keys() - Options.__optional_keys__:
        raise TypeError(
            f"there is no option {min(unknown)!r}; there are {', '.join(Options.__annotations__)}"
        )
    if not isinstance(metric, str):
        raise TypeError(f"metric must be a name, such as 'cosine', not {metric!r}")
    return _core.options(
        metric,
        _floats(more.get("weights")),
        _floats(more.get("box")),
        bool(more.get("packed")),
        bool(more.get("tfidf")),
        str(more.get("index", "auto")),
        optional_float(recall),
        float(more.get("epsilon", 0)),
        whole_number("seed", more.get("seed", 0)),
        bool(include_self),
        whole_number("threads", more.get("threads") or 0),
    )


def core_rows(data: Data) -> _core.Input:
    if hasattr(data, "tocsr"):
        matrix = data.tocsr()
        if matrix.ndim != 2:
            raise ValueError(f"sparse data must be a matrix, not of shape {matrix.shape}")
        offsets, indices, values = (
            np.ascontiguousarray(_plain(part)) for part in (matrix.indptr, matrix.indices, matrix.data)
        )
        return offsets, indices, values, matrix.shape[1]
    # An array of strings would pad all to the longest.
    if isinstance(data, (list, tuple)) and all(isinstance(row, str) for row in data):
        return list(data)
    if type(data) is not np.ndarray and np.ma.is_masked(data):
        raise ValueError("some values are masked; fill them in or remove their rows")
    array = np.asarray(data)
    if array.ndim == 1 and array.dtype.kind in "OTU" and all(isinstance(row, str) for row in array):
        return list(array)
    if array.ndim != 2:
        raise ValueError(f"the data must be a matrix of rows by columns, not of shape {array.shape}")
    return _plain(array)


def count_rows(rows: _core.Input) -> int:
    return len(rows[0]) - 1 if isinstance(rows, tuple) else len(rows)


def as_matrices(lists: Lists, k: SupportsIndex) -> Matrices:
    indices, distances, _ = lists
    return indices.reshape(-1, k), distances.reshape(-1, k)


def _floats(values: ArrayLike | None) -> list[float]:
    return [] if values is None else [float(value) for value in np.ravel(values)]


def _plain(array: NDArray[Any]) -> NDArray[Any]:
    """The array itself, unless its values are unaligned or of a type that the processor lacks."""
    dtype = array.dtype
    if dtype.kind not in "biufO":
        raise TypeError(f"the values must be real numbers, not {dtype}")
    if dtype.kind == "O" or dtype.char == "g":
        return array.astype(np.float64)
    if not dtype.isnative or any(step % dtype.itemsize for step in array.strides):
        return array.astype(dtype.newbyteorder("="), order="C")
    return array
