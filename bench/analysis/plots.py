"""The plots of the published experiments."""

from pathlib import Path
from typing import Any

from matplotlib import pyplot, ticker

from bench.cluster.runs import Stats

pyplot.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "rankcover", "font.family": "DejaVu Sans"}


def _label_plainly(axis: Any, steps: tuple[int, ...]) -> None:
    axis.set_major_locator(ticker.LogLocator(subs=steps))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_locator(ticker.NullLocator())


def draw_speed_ups(speed_ups: dict[str, tuple[float, float, float]], path: Path) -> None:
    figure, panel = pyplot.subplots(figsize=(7, 3.4), layout="constrained")
    for column, (label, mark) in enumerate((("By time", "o"), ("By evaluations", "s"), ("Published", "x"))):
        panel.plot([ratios[column] for ratios in speed_ups.values()], list(speed_ups), mark, label=label)
    panel.axvline(1, color="grey", linestyle=":")
    panel.set(xscale="log", xlabel="Speed-up of the cover tree over a scan")
    _label_plainly(panel.xaxis, (1,))
    panel.invert_yaxis()
    panel.grid(axis="y", alpha=0.3)
    panel.legend()
    figure.savefig(path, metadata={"Date": None})


def draw_curves(curves: dict[str, list[Stats]], indexes: tuple[str, ...], path: Path) -> None:
    figure, panels = pyplot.subplots(2, 3, figsize=(9, 5.4), sharex=True, layout="constrained")
    for panel, (title, results) in zip(panels.flat, curves.items(), strict=False):
        for index, mark in zip(indexes, "os^", strict=True):
            own = [result for result in results if result["index"] == index]
            times = [1e3 * result["query_seconds"] for result in own]
            panel.plot([result["recall"] for result in own], times, marker=mark, markersize=3, label=index)
        for index, style in (("cover", "--"), ("scan", ":")):
            exact = next(result for result in results if result["index"] == index)
            panel.axhline(
                1e3 * exact["query_seconds"], color="black", linestyle=style, label=f"{index}, exact"
            )
        panel.set(title=title, yscale="log", xlim=(0.4, 1.02))
        _label_plainly(panel.yaxis, (1, 2, 5))
    figure.supxlabel("Recall of the 100 nearest", fontsize="medium")
    figure.supylabel("Time a query, ms", fontsize="medium")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    figure.savefig(path, metadata={"Date": None})
