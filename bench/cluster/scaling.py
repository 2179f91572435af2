"""Strong and weak scaling from the simulations that have been run, and the model against real runs."""

import json
import os
import subprocess
from pathlib import Path

from bench.cluster.model import SHARED_MEMORY, Model, Network, Simulation, median_seconds
from bench.cluster.runs import print_row

STRONG_ROWS = 100_000_000
WEAK_ROWS_EACH = 97_656  # As many as each of 1,024 ranks has of those.
NAMES = {"blobs": "Clustered 3-d", "poker": "Poker"}


def simulate(simulator: Path, work: Path, name: str, ranks: int) -> None:
    kind, rows = name.split(":")
    # With one heap, each rank can use what the others have freed.
    lines = subprocess.check_output(
        [simulator, kind, rows, str(ranks)], env=os.environ | {"MALLOC_ARENA_MAX": "1"}
    )
    (work / f"simulated-{kind}-{rows}-{ranks}.jsonl").write_bytes(lines)


def _print_curve(title: str, simulations: list[Simulation], model: Model) -> dict[int, float]:
    """Efficiency is one rank's processor time for each row over that of many."""
    print(f"\n{title}")
    times = [model.seconds(simulation, Network()) for simulation in simulations]
    print_row("Ranks", "Seconds", "Efficiency", "With a free network", "Busiest / mean", *times[0])
    alone = sum(times[0].values()) * simulations[0].ranks / simulations[0].rows
    curve = {}
    for simulation, phases in zip(simulations, times, strict=True):
        ideal = alone * simulation.rows / simulation.ranks
        curve[simulation.ranks] = ideal / sum(phases.values())
        free = ideal / sum(model.seconds(simulation, Network(float("inf"), 0, 0, 0)).values())
        print_row(
            simulation.ranks,
            f"{sum(phases.values()):.3g}",
            f"{curve[simulation.ranks]:.0%}",
            f"{free:.0%}",
            f"{simulation.imbalance():.2f}",
            *(f"{seconds:.2g}" for seconds in phases.values()),
        )
    return curve


def report(work: Path, plot: Path | None) -> None:
    every_run = [json.loads(line) for line in (work / "runs.jsonl").read_text().splitlines()]
    curves: dict[str, dict[str, dict[int, float]]] = {"Strong": {}, "Weak": {}}
    for kind, name in NAMES.items():
        runs = [run for run in every_run if run["input"].startswith(f"{kind}:") and run["k"] == 10]
        simulations = sorted(map(Simulation, work.glob(f"simulated-{kind}-*")), key=lambda one: one.ranks)
        model = Model(runs, simulations)
        strong = [one for one in simulations if one.rows == STRONG_ROWS]
        weak = [one for one in simulations if one.rows // one.ranks == WEAK_ROWS_EACH]
        for scaling, chosen in (("Strong", strong), ("Weak", weak)):
            if len(chosen) > 1 and chosen[0].ranks == 1:
                curves[scaling][name] = _print_curve(f"{name}, {scaling.lower()} scaling", chosen, model)
        print(f"\n{name}, against real runs")
        print_row("Rows", "Ranks", "Model, s", "Real, s")
        real = {job: seconds["total"] for job, seconds in median_seconds(runs).items()}
        for one in simulations:
            if one.ranks > 1 and (seconds := real.get((one.rows, one.ranks))):
                foreseen = sum(model.seconds(one, SHARED_MEMORY).values())
                print_row(one.rows, one.ranks, f"{foreseen:.1f}", f"{seconds:.1f}")
    if plot:
        from bench.cluster.plot import draw

        draw(curves, plot)
