from collections.abc import Sequence
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Input: TypeAlias = NDArray[Any] | tuple[NDArray[Any], NDArray[Any], NDArray[Any], int] | list[str]
Lists: TypeAlias = tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.int64]]

version: str

class Options: ...

class SearchIndex:
    def size(self) -> int: ...
    def query(self, queries: Input, k: int, recall: float | None, epsilon: float | None, /) -> Lists: ...
    def query_radius(
        self, queries: Input, radius: float, recall: float | None, epsilon: float | None, /
    ) -> Lists: ...
    def add(self, data: Input, /) -> int: ...
    def remove(self, ids: NDArray[np.int64], /) -> None: ...
    def save(self, folder: str | PathLike[str], /) -> None: ...

def options(
    metric: str,
    weights: Sequence[float],
    box: Sequence[float],
    packed: bool,
    tfidf: bool,
    index: str,
    recall: float | None,
    epsilon: float,
    seed: int,
    include_self: bool,
    threads: int,
    /,
) -> Options: ...
def graph(data: Input, k: int, options: Options, /) -> Lists: ...
def radius_graph(data: Input, radius: float, options: Options, /) -> Lists: ...
def build(data: Input, options: Options, /) -> SearchIndex: ...
def load(folder: str | PathLike[str], threads: int, /) -> SearchIndex: ...
