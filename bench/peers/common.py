"""What several adapters share."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from bench.formats import Array, Graph
from bench.job import Job

Search = Callable[[], Graph]


def answer_in_blocks(
    order: Array, job: Job, block_rows: int, answer: Callable[[Array], tuple[Array, Array]]
) -> Graph:
    """Calls `answer(rows) -> (distances, ids)` on blocks of `order`, in threads, and stores them by row."""
    shape = (len(order), job.k_with_self)
    graph = Graph(np.empty(shape, np.int32), np.empty(shape, np.float32))

    def fill(start: int) -> None:
        rows = order[start : start + block_rows]
        graph.distances[rows], graph.ids[rows] = answer(rows)

    with ThreadPoolExecutor(job.threads) as pool:
        list(pool.map(fill, range(0, len(order), block_rows)))
    return graph
