"""The scaling plot."""

from pathlib import Path

from matplotlib import pyplot

_TITLES = {"Strong": "Strong: 100 million rows in all", "Weak": "Weak: 97,656 rows a rank"}


def draw(curves: dict[str, dict[str, dict[int, float]]], path: Path) -> None:
    pyplot.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "rankcover"}
    figure, panels = pyplot.subplots(1, 2, figsize=(9, 3.4), sharey=True, layout="constrained")
    figure.suptitle("Simulated scaling of the k = 10 graph")
    for panel, (scaling, inputs) in zip(panels, curves.items(), strict=True):
        for name, curve in inputs.items():
            panel.plot(list(curve), [100 * efficiency for efficiency in curve.values()], "o-", label=name)
        panel.axhline(70, color="grey", linestyle=":", label="Target")
        panel.set_xscale("log", base=2)
        ticks = [4**power for power in range(6)]
        panel.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        panel.set(title=_TITLES[scaling], xlabel="Ranks")
    panels[0].set_ylabel("Efficiency, %")
    panels[0].set_ylim(bottom=0)
    panels[0].legend(loc="lower left")
    figure.savefig(path, metadata={"Date": None})
