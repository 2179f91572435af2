"""Exact and approximate nearest neighbours of rows in memory."""

from typing import TYPE_CHECKING

from rankcover import _core
from rankcover._arguments import Options
from rankcover._graph import graph, radius_graph
from rankcover._index import Index

if TYPE_CHECKING:
    from rankcover.transformer import KNeighborsTransformer as KNeighborsTransformer
else:

    def __getattr__(name: str) -> object:
        # scikit-learn is optional, and slow to import.
        if name != "KNeighborsTransformer":
            raise AttributeError(f"module 'rankcover' has no attribute {name!r}")
        from rankcover.transformer import KNeighborsTransformer

        return KNeighborsTransformer


__all__ = ["Index", "Options", "graph", "radius_graph"]
__version__ = _core.version
