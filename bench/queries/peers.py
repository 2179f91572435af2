"""The Python peers. Each imports its package when it is made, so only the chosen ones need be installed."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from bench.formats import Array

Setting = dict[str, int]
# Settings by rising cost and recall.
Ladder = list[Setting]


def _rungs(least: int, most: int) -> list[int]:
    """Steps of about 4%."""
    return sorted({round(value) for value in np.geomspace(least, most, 1 + int(25 * np.log(most / least)))})


class Peer(ABC):
    @abstractmethod
    def build(self, points: Array) -> None: ...

    @abstractmethod
    def search(self, queries: Array, k: int) -> tuple[Array, Array]:
        """Returns ids and squared distances."""

    def search_in_threads(self, queries: Array, k: int, threads: int) -> tuple[Array, Array]:
        with ThreadPoolExecutor(threads) as pool:
            parts = list(pool.map(lambda some: self.search(some, k), np.array_split(queries, threads)))
        return np.concatenate([ids for ids, _ in parts]), np.concatenate([squares for _, squares in parts])


class ApproximatePeer(Peer):
    setting: Setting

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @abstractmethod
    def load(self, folder: Path, columns: int) -> None: ...

    @abstractmethod
    def ladders(self, k: int) -> list[Ladder]: ...

    def aim(self, setting: Setting) -> None:
        self.setting = setting


class SciPyTree(Peer):
    def __init__(self) -> None:
        self._spatial = import_module("scipy.spatial")

    def build(self, points: Array) -> None:
        self._tree = self._spatial.cKDTree(points, leafsize=32, balanced_tree=False)

    def search(self, queries: Array, k: int) -> tuple[Array, Array]:
        distances, ids = self._tree.query(queries, k)
        return ids, distances**2


class FaissFlat(Peer):
    def __init__(self) -> None:
        self._faiss = import_module("faiss")
        self._faiss.cvar.distance_compute_blas_query_bs = 1024
        self._faiss.cvar.distance_compute_blas_database_bs = 1024

    def build(self, points: Array) -> None:
        self._points = points

    def search(self, queries: Array, k: int) -> tuple[Array, Array]:
        squares, ids = self._faiss.knn(queries, self._points, k)
        return ids, squares


class Hnswlib(ApproximatePeer):
    def __init__(self, links: int) -> None:
        self._hnswlib = import_module("hnswlib")
        self._links = links

    def build(self, points: Array) -> None:
        self._index = self._hnswlib.Index("l2", points.shape[1])
        self._index.init_index(len(points), M=self._links, ef_construction=200)
        self._index.add_items(points, num_threads=1)

    def save(self, folder: Path) -> None:
        self._index.save_index(str(folder / "index"))

    def load(self, folder: Path, columns: int) -> None:
        self._index = self._hnswlib.Index("l2", columns)
        self._index.load_index(str(folder / "index"))

    def ladders(self, k: int) -> list[Ladder]:
        return [[{"ef": ef} for ef in _rungs(k, 4000)]]

    def aim(self, setting: Setting) -> None:
        self._index.set_ef(setting["ef"])

    def search(self, queries: Array, k: int) -> tuple[Array, Array]:
        ids, squares = self._index.knn_query(queries, k, num_threads=1)
        return ids, squares


class FaissIndex(ApproximatePeer):
    """`factory` may name {lists}, about twice the root of the rows, and {half}, half the columns."""

    def __init__(self, factory: str) -> None:
        self._faiss = import_module("faiss")
        self._factory = factory

    def build(self, points: Array) -> None:
        rows, columns = points.shape
        factory = self._factory.format(lists=2 * int(rows**0.5), half=columns // 2)
        self._index = self._faiss.index_factory(columns, factory)
        if "HNSW" in factory:
            self._index.hnsw.efConstruction = 200
        self._index.train(points[np.random.default_rng(4).permutation(rows)[:60_000]])
        self._index.add(points)

    def save(self, folder: Path) -> None:
        self._faiss.write_index(self._index, str(folder / "index"))

    def load(self, folder: Path, columns: int) -> None:
        self._index = self._faiss.read_index(str(folder / "index"))

    def ladders(self, k: int) -> list[Ladder]:
        if "HNSW" in self._factory:
            return [[{"efSearch": ef} for ef in _rungs(max(1, k // 4), 4000)]]
        probes = _rungs(1, self._faiss.extract_index_ivf(self._index).nlist)
        if "Refine" not in self._factory:
            return [[{"nprobe": count} for count in probes]]
        return [[{"nprobe": count, "k_factor_rf": factor} for count in probes] for factor in (2, 5, 10)]

    def aim(self, setting: Setting) -> None:
        for name, value in setting.items():
            self._faiss.ParameterSpace().set_index_parameter(self._index, name, value)

    def search(self, queries: Array, k: int) -> tuple[Array, Array]:
        squares, ids = self._index.search(queries, k)
        return ids, squares


class Scann(ApproximatePeer):
    """A tree of partitions, 4-bit codes of two columns each, and exact reordering."""

    def __init__(self) -> None:
        self._scann = import_module("scann").scann_ops_pybind

    def build(self, points: Array) -> None:
        leaves = 2 * int(len(points) ** 0.5)
        builder = self._scann.builder(points, 10, "squared_l2").set_n_training_threads(1)
        builder = builder.tree(leaves, leaves // 10, training_sample_size=min(len(points), 60_000))
        self._searcher = builder.score_ah(2).reorder(100).build()

    def save(self, folder: Path) -> None:
        self._searcher.serialize(str(folder), relative_path=True)

    def load(self, folder: Path, columns: int) -> None:
        self._searcher = self._scann.load_searcher(str(folder))

    def ladders(self, k: int) -> list[Ladder]:
        leaves = _rungs(1, 2 * int(self._searcher.size() ** 0.5))
        return [
            [{"leaves_to_search": count, "pre_reorder_num_neighbors": int(factor * k)} for count in leaves]
            for factor in (1.2, 2, 10, 30)
        ]

    def search(self, queries: Array, k: int) -> tuple[Array, Array]:
        if len(queries) == 1:
            ids, squares = self._searcher.search(queries[0], k, **self.setting)
            return ids[None], squares[None]
        ids, squares = self._searcher.search_batched(queries, k, **self.setting)
        return ids, squares

    def search_in_threads(self, queries: Array, k: int, threads: int) -> tuple[Array, Array]:
        if threads == 1:
            return self.search(queries, k)
        self._searcher.set_num_threads(threads)
        ids, squares = self._searcher.search_batched_parallel(queries, k, **self.setting)
        return ids, squares


PEERS: dict[str, Callable[[], Any]] = {
    "scipy": SciPyTree,
    "faiss-flat": FaissFlat,
    "hnswlib-16": lambda: Hnswlib(16),
    "hnswlib-32": lambda: Hnswlib(32),
    "faiss-hnsw-sq8": lambda: FaissIndex("HNSW16,SQ8"),
    "faiss-ivf-flat": lambda: FaissIndex("IVF{lists},Flat"),
    "faiss-ivf-pq": lambda: FaissIndex("IVF{lists},PQ{half}x4fs,Refine(Flat)"),
    "scann": Scann,
}
