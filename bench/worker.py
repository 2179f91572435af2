"""Runs one Python peer in a process of its own: python -m bench.worker MODULE JOB_AS_JSON.

Like the compiled peers, it prints a line when it is ready, and then its times as JSON.
"""

import importlib
import json
import sys
from dataclasses import replace
from pathlib import Path
from time import perf_counter

from bench.formats import read_points, write_graph
from bench.job import Job


def require_avx2_blas() -> None:
    from threadpoolctl import threadpool_info

    cores = {pool.get("architecture") for pool in threadpool_info() if pool["user_api"] == "blas"}
    if cores != {"Haswell"}:
        raise SystemExit(f"BLAS should be limited to its AVX2 kernels (Haswell) but uses {cores}")


def main(module: str, job: Job) -> None:
    peer = importlib.import_module(f"bench.peers.{module}")
    if job.avx2_only:
        require_avx2_blas()
    if rows := getattr(peer, "WARM_UP_ROWS", 0):
        peer.build(
            read_points(Path(job.input))[:rows].copy(), replace(job, query_stride=1, query_file=None)
        )()
    print("ready", flush=True)

    started = perf_counter()
    points = read_points(Path(job.input))
    queries = [read_points(Path(job.query_file))] if job.query_file else []
    read = perf_counter()
    search = peer.build(points, job, *queries)
    built = perf_counter()
    graph = search()
    searched = perf_counter()
    write_graph(Path(job.output_folder, "graph.ibin" if graph.indptr is None else "graph.range"), graph)
    written = perf_counter()
    phases = {"read": read - started, "build": built - read, "search": searched - built}
    print(json.dumps({**phases, "write": written - searched}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Job(**json.loads(sys.argv[2])))
