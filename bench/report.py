"""The Markdown table and the JSON lines, both written row by row."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

from bench.results import Cell, Entrant

_COLUMNS = (
    *("Suite", "Input", "Job", "Cores", "rankcover", "Index", "Peers", "Ratio", "Without I/O", "Target"),
    *("Start-up: ours, peer's", "Speed-up", "Peak MB a rank"),
)


class Report:
    def __init__(self, stem: Path) -> None:
        self._table = stem.with_suffix(".md")
        self._records = stem.with_suffix(".jsonl")
        self._previous: Cell | None = None
        self._append("")
        self._append_row(*_COLUMNS)
        self._append_row(*["---"] * len(_COLUMNS))

    def add(self, cell: Cell) -> None:
        with self._records.open("a") as records:
            print(json.dumps(asdict(cell)), file=records)
        job = cell.case.describe_job(cell.radius)
        for ours in cell.rankcover.values():
            ranks = cell.cores if ours.name == "ranks" else 1
            cores = f"{cell.cores} {ours.name}".removesuffix(" direct")
            figures = self._figures(cell, ours, ranks) if ours.finished else ["**failed**"]
            self._append_row(cell.suite, cell.case.input_name, job, cores, *figures)
        for entrant in cell.failures:
            print(f"{cell.case.input_name}, {entrant.name}: {entrant.failure}", file=sys.stderr)
        if cell.cores == 1:
            self._previous = cell

    def _figures(self, cell: Cell, ours: Entrant, ranks: int) -> list[str]:
        stats = ours.runs[0].stats or {}
        fastest = cell.fastest_peer
        return [
            _seconds(ours),
            stats.get("index", ""),
            "; ".join(f"{peer.name} {_seconds(peer)}" for peer in cell.peers),
            *_ratios(cell, ours),
            ", ".join(f"{entrant.startup_seconds:.2f} s" for entrant in (ours, fastest) if entrant),
            self._speed_up(cell, ours, ranks),
            _memory(cell, ours, ranks) if stats else "",
        ]

    def _speed_up(self, cell: Cell, ours: Entrant, ranks: int) -> str:
        base = self._previous
        if cell.cores == 1 or not base or base.case != cell.case:
            return ""
        alone = base.rankcover.get(ours.name) or base.rankcover.get("direct")
        if not alone or not alone.finished:
            return ""
        speed_up = alone.seconds / ours.seconds
        target = cell.case.ranks_target if ranks == 2 else None
        return f"{speed_up:.2f}" + (f" ({target:g} {_verdict(speed_up >= target)})" if target else "")

    def _append_row(self, *values: str) -> None:
        self._append(f"| {' | '.join(values)} |")

    def _append(self, line: str) -> None:
        print(line, flush=True)
        with self._table.open("a") as table:
            print(line, file=table)


def _seconds(entrant: Entrant) -> str:
    if entrant.failure:
        return "**failed**"
    if not entrant.runs:
        return f"> {entrant.stopped_after:.3g} s"
    first = entrant.runs[0]
    recall = f" at recall {first.recall:.3f}" if first.recall and first.recall < 0.9995 else ""
    return f"{'~' if first.estimated else ''}{entrant.seconds:.3g} s{recall}"


def _ratios(cell: Cell, ours: Entrant) -> tuple[str, str, str]:
    """The ratio, the ratio without reading and writing, and the verdict."""
    target = cell.case.target
    if fastest := cell.fastest_peer:
        mark = "~" if fastest.runs[0].estimated else ""
        ratio = fastest.seconds / ours.seconds
        without_io = f"{mark}{fastest.seconds_without_io / ours.seconds_without_io:.2f}"
    elif limits := [peer.stopped_after for peer in cell.peers if peer.stopped_after]:
        mark, ratio, without_io = "> ", min(limits) / ours.seconds, ""
    else:
        return "", "", "no peer finished"
    # A lower bound that falls short proves nothing, and a peer that failed might have been the fastest.
    settled = not any(peer.failure for peer in cell.peers) if ratio >= target else fastest is not None
    verdict = _verdict(ratio >= target) if settled else "**open**"
    return f"{mark}{ratio:.2f}", without_io, f"{target:.3g} {verdict}"


def _memory(cell: Cell, ours: Entrant, ranks: int) -> str:
    peak = max(rank["peak_rss_bytes"] for run in ours.runs if run.stats for rank in run.stats["ranks"]) / 1e6
    if not cell.case.input.endswith(".fbin"):
        return f"{peak:.0f}"
    limit = 100 + 2.5 * ours.runs[0].file_bytes / ranks / 1e6
    return f"{peak:.0f} ({limit:.0f} {_verdict(peak <= limit)})"


def _verdict(met: bool) -> str:
    return "met" if met else "**missed**"
