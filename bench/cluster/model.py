"""The time of a k = 10 graph on a cluster, from one run of simulate_ranks and an assumed network."""

import json
import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

import numpy as np

from bench.cluster.runs import Stats

Tally = dict[str, float]

# A row's label and ten neighbours, on their way to the rank that writes them.
_WRITTEN_ROW_BYTES = 8 + 10 * 12
_LETTER_BYTES = 1 << 20


@dataclass(frozen=True)
class Network:
    """By default, 200 Gb/s InfiniBand that 32 ranks of a host share, with no contention in the switches."""

    bytes_per_second: float = 200e9 / 8 / 32
    latency: float = 2e-6
    per_message: float = 1e-6  # For the sender, and again for the receiver.
    per_gathered_part: float = 0.2e-6

    def seconds(self, tally: Tally, ranks: int) -> float:
        if ranks == 1:
            return 0
        # A gather takes two collectives, one for the sizes, and an exchange begins with one for its sizes.
        steps = math.log2(ranks) * (tally["reductions"] + 2 * tally["gathers"] + tally["exchanges"])
        sizes = tally["exchanges"] * 4 * ranks * math.log2(ranks)
        return (
            steps * self.latency
            + tally["gathers"] * ranks * self.per_gathered_part
            + tally["messages"] * self.per_message
            + (tally["bytes"] + tally["gathered"] + sizes) / self.bytes_per_second
        )


SHARED_MEMORY = Network(bytes_per_second=10e9, latency=0.5e-6)


class Simulation:
    def __init__(self, path: Path) -> None:
        summed: dict[str, dict[int, Tally]] = defaultdict(lambda: defaultdict(lambda: defaultdict(float)))
        for line in map(json.loads, path.read_text().splitlines()):
            tally = summed[line.pop("phase")][line.pop("rank")]
            for key, value in line.items():
                tally[key] += value
        self.phases = {phase: [ranks[rank] for rank in sorted(ranks)] for phase, ranks in summed.items()}
        self.shards = self.phases["search"]
        self.ranks = len(self.shards)
        self.rows = round(sum(self.each("rows")))
        # From the sample of queries to all of them.
        self.scale = sum(self.each("points")) / sum(self.each("sampled"))

    def each(self, key: str) -> list[float]:
        return [shard[key] for shard in self.shards]

    def imbalance(self) -> float:
        return max(self.each("cycles")) / fmean(self.each("cycles"))


def median_seconds(runs: list[Stats]) -> dict[tuple[int, int], dict[str, float]]:
    """Of each phase, by rows and ranks."""
    alike = defaultdict(list)
    for run in runs:
        alike[run["rows"], len(run["ranks"])].append(run["seconds"])
    return {
        job: {phase: median(one[phase] for one in some) for phase in some[0]} for job, some in alike.items()
    }


class Model:
    """A phase lasts as long as its busiest rank, talking never overlaps computing, and files keep up.

    Unit costs come from real runs on one rank. They rise as a shard outgrows the caches, so they are
    interpolated between those runs' sizes, and held level beyond them.
    """

    def __init__(self, runs: list[Stats], simulations: list[Simulation]) -> None:
        seconds = median_seconds(runs)
        alone = sorted((one.rows, one) for one in simulations if one.ranks == 1 and (one.rows, 1) in seconds)
        self.log_sizes = [math.log(rows) for rows, _ in alone]
        self.costs = {
            phase: [seconds[rows, 1][phase] / rows for rows, _ in alone]
            for phase in ("read", "build", "write")
        }
        self.costs["search"] = [
            seconds[rows, 1]["search"] / (one.each("cycles")[0] * one.scale) for rows, one in alone
        ]
        # What it takes to bring a row to another rank for writing. On two ranks, half of them go.
        both = min(rows for rows, ranks in seconds if ranks == 2 and (rows, 1) in seconds)
        self.moving = max(0, 2 * (2 * seconds[both, 2]["write"] - seconds[both, 1]["write"]) / both)

    def seconds(self, one: Simulation, network: Network) -> dict[str, float]:
        def cost(phase: str) -> float:
            return float(np.interp(math.log(one.rows / one.ranks), self.log_sizes, self.costs[phase]))

        def talk(phase: str) -> float:
            return max(network.seconds(tally, one.ranks) for tally in one.phases[phase])

        # These grow with the rank count, so they are timed in the simulation. Rank 0 has the most to do.
        def timed(phase: str) -> float:
            cpu = [tally["cpu"] for tally in one.phases[phase]]
            return max(cpu[0], fmean(cpu)) + talk(phase)

        def letters(shard: Tally) -> float:
            size = shard["bytes"] * one.scale
            whole = {"bytes": size, "messages": shard["messages"] + 2 * size / _LETTER_BYTES}
            return network.seconds(shard | whole, one.ranks)

        fullest = max(one.each("rows"))
        return {
            "read": cost("read") * one.rows / one.ranks,
            "plan": timed("plan"),
            "partition": timed("partition"),
            "build": cost("build") * fullest * one.phases["build"][0]["times"] + talk("build"),
            "search": cost("search") * max(one.each("cycles")) * one.scale + max(map(letters, one.shards)),
            "write": fullest * (cost("write") + self.moving * (1 - 1 / one.ranks))
            + network.seconds(_talk_of_writing(one), one.ranks),
        }


def _talk_of_writing(one: Simulation) -> Tally:
    """As in GraphOutput::write()."""
    rounds = math.ceil(one.rows / one.ranks * 13 / (2 * min(max(one.ranks << 12, 1 << 15), 1 << 20)))
    return {
        "reductions": 2 * rounds,
        "gathers": 2 * rounds,
        "exchanges": rounds,
        "gathered": 2 * rounds * 24 * one.ranks,
        "messages": 2 * rounds * (one.ranks - 1),
        "bytes": max(one.each("rows")) * _WRITTEN_ROW_BYTES * (1 - 1 / one.ranks),
    }
