"""Sorts the cells of a results.jsonl by ratio, worst first, or draws the headline chart from them."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from bench.cases import Case

_HEADLINES = {
    "covtype": "Covertype\n581,012 x 54",
    "poker": "Poker hands\n1,025,010 x 10",
    "blobs": "Clustered points\n2,000,000 x 3",
    "mnist": "MNIST\n70,000 x 784",
}
_PEER_NAMES = {"faiss": "FAISS"}
_BRIEF_SECONDS = 0.2


@dataclass(frozen=True)
class Outcome:
    input: str
    job: str
    cores: str
    seconds: float
    peer: str
    peer_seconds: float
    peer_stopped: bool

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds

    @property
    def short(self) -> bool:
        """The aim is twice the peer's speed, or just its speed where the peer is brief."""
        return self.ratio < (1 if self.peer_seconds <= _BRIEF_SECONDS else 2)


def _seconds(entrant: dict[str, Any]) -> float:
    return float(median(run["seconds"] for run in entrant["runs"]))


def read_outcomes(path: Path) -> list[Outcome]:
    """Of a cell that was run again, the last."""
    outcomes = {}
    for cell in map(json.loads, path.read_text().splitlines()):
        case = Case(**cell["case"])
        job = case.describe_job(cell["radius"])
        sound = [peer for peer in cell["peers"] if not peer["failure"]]
        times = [(_seconds(peer), peer["name"], False) for peer in sound if peer["runs"]]
        times = times or [
            (peer["stopped_after"], peer["name"], True) for peer in sound if peer["stopped_after"]
        ]
        for ours in cell["rankcover"].values():
            if times and ours["runs"]:
                peer_seconds, peer, stopped = min(times)
                key = case.input_name, job, f"{cell['cores']} {ours['name']}".removesuffix(" direct")
                outcomes[key] = Outcome(*key, _seconds(ours), peer, peer_seconds, stopped)
    return list(outcomes.values())


def print_sorted(outcomes: list[Outcome]) -> None:
    print("| Input | Job | Cores | rankcover, s | Fastest peer, s | Ratio |\n|---|---|---|---|---|---|")
    for one in sorted(outcomes, key=lambda one: one.ratio):
        mark = "> " if one.peer_stopped else ""
        peer = f"{one.peer} {mark}{one.peer_seconds:.3g}"
        print(
            f"| {one.input} | {one.job} | {one.cores} | {one.seconds:.3g} | {peer} | {mark}{one.ratio:.2f} |"
        )


def print_counts(outcomes: list[Outcome]) -> None:
    print("\n| Cores | Cells | Short of the aim | Slower than the peer |\n|---|---|---|---|")
    for cores in sorted({one.cores for one in outcomes}):
        some = [one for one in outcomes if one.cores == cores]
        short, slower = sum(one.short for one in some), sum(one.ratio < 1 for one in some)
        print(f"| {cores} | {len(some)} | {short} | {slower} |")


def draw_headlines(outcomes: list[Outcome], path: Path) -> None:
    from matplotlib import pyplot

    by_input = {one.input: one for one in outcomes if (one.job, one.cores) == ("k=10", "1")}
    pyplot.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "rankcover"}
    figure, panel = pyplot.subplots(figsize=(8, 2.8), layout="constrained")
    shown = [by_input[name] for name in _HEADLINES]
    bars = panel.barh(list(_HEADLINES.values()), [one.ratio for one in shown], height=0.6)
    labels = [
        f"{one.ratio:.1f}x: {one.seconds:.2f} s, against "
        f"{_PEER_NAMES.get(one.peer, one.peer)}'s {one.peer_seconds:.1f} s"
        for one in shown
    ]
    panel.bar_label(bars, labels, padding=4)
    panel.invert_yaxis()
    panel.spines[["top", "right"]].set_visible(False)
    panel.set_xlim(0, 1.8 * max(one.ratio for one in shown))
    panel.set_xlabel("Times as fast as the fastest exact peer, at k = 10 on one core")
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser("bench/run summary", description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--chart", type=Path, help="an .svg file to draw")
    options = parser.parse_args()
    outcomes = read_outcomes(options.results)
    if options.chart:
        draw_headlines(outcomes, options.chart)
    else:
        print_sorted(outcomes)
        print_counts(outcomes)


if __name__ == "__main__":
    main()
