"""Balance, time per row, peak memory and the cost of checkpoints, each as rows of a Markdown table."""

import json
import statistics
import time
from pathlib import Path

import numpy as np

from bench.cluster.runs import Bench, Word, of_ranks, print_row
from bench.formats import read_shape


def balance(bench: Bench, names: list[str], ranks: int) -> None:
    print_row("Input", "Busiest / mean", "Total / one rank's", "Most rows / mean")
    for name in names:
        (alone,) = of_ranks(bench.run(name, 1), "distance_evaluations")
        expected = bench.digest()
        stats = bench.run(name, ranks)
        assert bench.digest() == expected, "the graph depends on the rank count"
        work, rows = of_ranks(stats, "distance_evaluations"), of_ranks(stats, "points")
        ratios = max(work) * ranks / sum(work), sum(work) / alone, max(rows) * ranks / sum(rows)
        print_row(name, *(f"{ratio:.2f}" for ratio in ratios))


def _check_rows(data: Path, graph: Path, k: int) -> None:
    """Compares the first, a middle and the last row with brute force, without loading either file."""
    rows, columns = read_shape(data)
    points = np.memmap(data, np.float32, "r", 8, (rows, columns))
    ids, distances = np.memmap(graph, np.int32, "r", 8, (2, rows, k))
    for row in (0, rows // 2, rows - 1):
        blocks = (points[at : at + 100_000].astype(float) - points[row] for at in range(0, rows, 100_000))
        true = np.sqrt(np.concatenate([np.einsum("ij,ij->i", block, block) for block in blocks]))
        true[row] = np.inf
        near = np.flatnonzero(true <= true[ids[row]].max())
        assert np.array_equal(ids[row], near[np.argsort(true[near], kind="stable")][:k]), f"row {row}"
        assert np.allclose(distances[row].view(np.float32), true[ids[row]]), f"row {row}"


def size(bench: Bench, names: list[str], ranks: int, k: int, memory: str | None) -> None:
    """Also appends each run's figures to runs.jsonl, for the scaling model."""
    print_row("Input", "Ranks", "Seconds", "Microseconds a row", "Peak MB a rank")
    for name in names:
        stats = bench.run(name, ranks, *(["--memory", memory] if memory else []), k=k)
        _check_rows(bench.input(name), bench.output, k)
        seconds, peak = stats["seconds"]["total"], max(of_ranks(stats, "peak_rss_bytes"))
        print_row(name, ranks, f"{seconds:.1f}", f"{1e6 * seconds / stats['rows']:.2f}", round(peak / 1e6))
        with (bench.work / "runs.jsonl").open("a") as log:
            print(json.dumps({"input": name, "k": k, "memory": memory} | stats), file=log)


def overhead(bench: Bench, names: list[str], ranks: int, intervals: list[float], repeats: int) -> None:
    """Times are the whole command's, which includes removing the checkpoint."""
    saving: list[Word] = ["--checkpoint", bench.work / "checkpoint", "--checkpoint-every"]
    variants = [[], *([*saving, interval] for interval in intervals)]
    print_row("Input", "Seconds without", *(f"Every {interval:g} s" for interval in intervals))
    for name in names:
        bench.input(name)
        seconds: list[list[float]] = [[] for _ in variants]
        digests = set()
        for _ in range(repeats):
            for times, options in zip(seconds, variants, strict=True):
                bench.output.unlink(missing_ok=True)
                began = time.perf_counter()
                bench.run(name, ranks, *options)
                times.append(time.perf_counter() - began)
                digests.add(bench.digest())
        assert len(digests) == 1, "checkpoints changed the graph"
        plain, *others = map(statistics.median, seconds)
        print_row(name, f"{plain:.1f}", *(f"{other / plain - 1:+.1%}" for other in others))
