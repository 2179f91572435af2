"""Runs one Python peer in a process of its own.

    python -m bench.queries.worker (tune | time) PEER BASE QUERIES K [OUTPUT]

`tune` builds an approximate peer's index and finds its quickest setting, and keeps both beside the input.
`time` prints its times as JSON.
"""

import json
import sys
from bisect import bisect_left
from pathlib import Path
from time import perf_counter, process_time

import numpy as np

from bench.formats import Array, Graph, read_points, read_shape, write_graph
from bench.process import available_cores
from bench.queries.peers import PEERS, ApproximatePeer, Peer, Setting
from bench.queries.split import CHECKED, Answers, Split

RECALL = 0.95
SINGLE_QUERIES = 200
SLOW_QUERY_SECONDS = 0.0015


def cache_of(name: str, split: Split) -> Path:
    return split.base.with_suffix(f".{name}")


def setting_file(name: str, split: Split, k: int) -> Path:
    return cache_of(name, split) / f"setting-{k}.json"


def _quickest_setting(peer: ApproximatePeer, answers: Answers, k: int) -> Setting | None:
    """The least setting that reaches the recall on the very queries that are checked."""

    def search(setting: Setting) -> Array:
        peer.aim(setting)
        try:
            return peer.search(answers.queries, k)[0]
        except RuntimeError:  # hnswlib, if it finds too few rows.
            return np.full((len(answers.queries), k), -1)

    def seconds(setting: Setting) -> float:
        started = process_time()
        search(setting)
        return process_time() - started

    enough = []
    for ladder in peer.ladders(k):
        rung = bisect_left(ladder, True, key=lambda setting: answers.recall(search(setting)) >= RECALL)
        enough += ladder[rung : rung + 1]
    return min(enough, key=lambda setting: min(seconds(setting) for _ in range(3)), default=None)


def tune(name: str, split: Split, k: int) -> None:
    peer: ApproximatePeer = PEERS[name]()
    folder = cache_of(name, split)
    if not (built := folder / "build-seconds").exists():
        folder.mkdir(exist_ok=True)
        started = process_time()
        peer.build(read_points(split.base))
        peer.save(folder)
        built.write_text(f"{process_time() - started}\n")
    peer.load(folder, read_shape(split.base)[1])
    setting_file(name, split, k).write_text(json.dumps(_quickest_setting(peer, Answers(split), k)))


def _mean_latency(peer: Peer, queries: Array, k: int) -> float:
    started = perf_counter()
    done = 0
    while done < len(queries) and perf_counter() - started < 0.5:
        peer.search(queries[done : done + 1], k)
        done += 1
    return (perf_counter() - started) / done


def time(name: str, split: Split, k: int, output: Path) -> None:
    peer = PEERS[name]()
    started = perf_counter()
    queries = read_points(split.queries)
    if isinstance(peer, ApproximatePeer):
        peer.load(cache_of(name, split), queries.shape[1])
        peer.aim(json.loads(setting_file(name, split, k).read_text()))
    else:
        peer.build(read_points(split.base))
    # A slow approximate peer answers only the checked queries, and its time is scaled up.
    scale = 1.0
    built = perf_counter()
    if isinstance(peer, ApproximatePeer) and _mean_latency(peer, queries[-20:], k) > SLOW_QUERY_SECONDS:
        scale, queries = len(queries) / len(queries[:CHECKED]), queries[:CHECKED]
    ready = perf_counter()
    ids, squares = peer.search_in_threads(queries, k, len(available_cores()))
    searched = perf_counter()
    write_graph(output, Graph(ids, np.sqrt(np.maximum(squares, 0))))
    seconds = {
        "build": built - started,
        "search": scale * (searched - ready),
        "write": perf_counter() - searched,
    }
    print(json.dumps(seconds | {"single": _mean_latency(peer, queries[:SINGLE_QUERIES], k), "scale": scale}))


if __name__ == "__main__":
    action, peer_name, base, held_out, count, *rest = sys.argv[1:]
    if action == "tune":
        tune(peer_name, Split(Path(base), Path(held_out)), int(count))
    else:
        time(peer_name, Split(Path(base), Path(held_out)), int(count), Path(rest[0]))
