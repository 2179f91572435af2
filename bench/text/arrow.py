"""pyarrow's side, as a process: `arrow.py DATA GRAPH.npz OUTPUT CORES` prints its seconds as JSON."""

import json
import sys
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from time import perf_counter
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

COLUMNS = [f"f{column}" for column in range(54)]
_ROWS_A_TASK = 1 << 16


def read(source: Any, cores: int) -> Any:
    """It is told the types, and is not charged for turning its columns into rows."""
    return csv.read_csv(
        source,
        csv.ReadOptions(autogenerate_column_names=True, use_threads=cores > 1, block_size=1 << 18),
        csv.ParseOptions(quote_char=False),
        csv.ConvertOptions(
            column_types=dict.fromkeys(COLUMNS, pa.int32()), include_columns=COLUMNS, null_values=[]
        ),
    )


def _write(edges: Any, path: str, cores: int) -> None:
    """Its writer uses one thread, so slices are encoded side by side."""

    def encode(start: int) -> Any:
        text = pa.BufferOutputStream()
        options = csv.WriteOptions(include_header=start == 0, batch_size=1 << 13)
        csv.write_csv(edges.slice(start, _ROWS_A_TASK), text, options)
        return text.getvalue()

    if cores == 1:
        csv.write_csv(edges, path, csv.WriteOptions(batch_size=1 << 13))
        return
    with pa.OSFile(path, "wb") as file, ThreadPoolExecutor(cores) as pool:
        waiting: deque[Future[Any]] = deque()
        for start in range(0, len(edges), _ROWS_A_TASK):
            waiting.append(pool.submit(encode, start))
            if len(waiting) > 2 * cores:
                file.write(waiting.popleft().result())
        file.writelines(task.result() for task in waiting)


def _main(data: str, graph: str, output: str, cores: int) -> None:
    pa.set_cpu_count(cores)
    with np.load(graph) as arrays:
        ids, distances = arrays["indices"], arrays["distances"]
    sources = np.repeat(np.arange(len(ids), dtype=np.int32), ids.shape[1])
    edges = pa.table({"source": sources, "target": ids.ravel(), "distance": distances.ravel()})
    read(pa.BufferReader(b"0," * 54 + b"0\n"), cores)

    started = perf_counter()
    rows = len(read(data, cores))
    between = perf_counter()
    _write(edges, output, cores)
    seconds = {"read": between - started, "write": perf_counter() - between}
    if rows != len(ids):
        raise ValueError(f"read {rows} rows, not {len(ids)}")
    print(json.dumps(seconds))


if __name__ == "__main__":
    _main(sys.argv[1], sys.argv[2], sys.argv[3], int(sys.argv[4]))
