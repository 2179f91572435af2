"""RapidFuzz's SIMD distance matrix, in blocks of rows, and NumPy to select from it."""

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from bench.formats import Array
from bench.job import Job
from bench.peers.common import Search, answer_in_blocks

_WINDOW = 256


def _smallest(distances: Array, row: int, count: int) -> Array:
    # The words beside a row bound its list, which is much cheaper than partitioning all its distances.
    window = distances[max(0, row - _WINDOW) : row + _WINDOW]
    candidates = np.flatnonzero(distances <= np.partition(window, count - 1)[count - 1])
    return candidates[np.argsort(distances[candidates], kind="stable")[:count]]


def build(words: list[str], job: Job) -> Search:
    queries = np.arange(len(words))[job.queries]
    dtype = np.min_scalar_type(max(map(len, words)))

    def nearest(block: Array) -> tuple[Array, Array]:
        rows = queries[block]
        matrix = cdist([words[row] for row in rows], words, scorer=Levenshtein.distance, dtype=dtype)
        ids = np.array([_smallest(matrix[i], row, job.k_with_self) for i, row in enumerate(rows)])
        return np.take_along_axis(matrix, ids, axis=1), ids

    # Queries of like length share SIMD registers best.
    by_length = np.argsort([len(words[row]) for row in queries], kind="stable")
    return lambda: answer_in_blocks(by_length, job, job.settings["block_rows"], nearest)
