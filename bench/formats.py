"""The files that rankcover and its peers read and write."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# A dense array, a SciPy sparse matrix or a list of strings.
Points = Any

_VALUE_TYPES = {".fbin": "<f4", ".u8bin": "u1"}


@dataclass(frozen=True)
class Graph:
    """Neighbour lists: two n x k arrays, or two flat ones cut by `indptr`."""

    ids: Array
    distances: Array
    indptr: Array | None = None

    def __len__(self) -> int:
        return len(self.ids) if self.indptr is None else len(self.indptr) - 1

    def row(self, row: int) -> tuple[Array, Array]:
        where = row if self.indptr is None else slice(self.indptr[row], self.indptr[row + 1])
        return self.ids[where], self.distances[where]


def read_shape(path: Path) -> tuple[int, int]:
    rows, columns = np.fromfile(path, "<u4", count=2)
    return int(rows), int(columns)


def read_points(path: Path) -> Points:
    if path.suffix == ".txt":
        return path.read_text(encoding="utf-8").splitlines()
    if path.suffix == ".npz":
        from scipy import sparse

        return sparse.load_npz(path)
    return np.fromfile(path, _VALUE_TYPES[path.suffix], offset=8).reshape(read_shape(path))


def write_points(path: Path, points: Points) -> None:
    if path.suffix == ".txt":
        path.write_text("".join(f"{line}\n" for line in points), encoding="utf-8")
    elif path.suffix == ".npz":
        from scipy import sparse

        sparse.save_npz(path, points, compressed=False)
    else:
        _write_arrays(path, (points.shape, "<u4"), (points, _VALUE_TYPES[path.suffix]))


def count_rows(points: Points) -> int:
    return len(points) if isinstance(points, list) else int(points.shape[0])


def write_graph(path: Path, graph: Graph) -> None:
    """Writes the big-ann layout for k-NN ground truth (.ibin) or for range ground truth (.range)."""
    body = (graph.ids, "<i4"), (graph.distances, "<f4")
    if graph.indptr is None:
        _write_arrays(path, (graph.ids.shape, "<u4"), *body)
    else:
        _write_arrays(path, ((len(graph), len(graph.ids)), "<u4"), (np.diff(graph.indptr), "<i4"), *body)


def read_graph(path: Path) -> Graph:
    if path.suffix == ".npz":
        with np.load(path) as arrays:
            return Graph(arrays["indices"], arrays["distances"], arrays.get("indptr"))
    rows, size = read_shape(path)
    words = np.memmap(path, "<i4", mode="r", offset=8)
    if path.suffix == ".range":
        ids, distances = words[rows:].reshape(2, size)
        return Graph(ids, distances.view("<f4"), np.concatenate([[0], np.cumsum(words[:rows])]))
    ids, distances = words.reshape(2, rows, size)
    return Graph(ids, distances.view("<f4"))


def _write_arrays(path: Path, *arrays: tuple[Any, str]) -> None:
    with path.open("wb") as file:
        for values, dtype in arrays:
            np.ascontiguousarray(values, dtype).tofile(file)
