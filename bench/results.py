"""What was measured for one case on one number of cores."""

from dataclasses import dataclass, field
from statistics import median
from typing import Any

from bench.cases import Case


@dataclass(frozen=True)
class Run:
    seconds: float  # From opening the input to closing the output.
    io_seconds: float
    startup_seconds: float
    recall: float | None = None
    estimated: bool = False
    stats: dict[str, Any] | None = None  # rankcover's own --stats.
    file_bytes: int = 0  # The input and the output together.


@dataclass
class Entrant:
    """One program's runs. Without any, it either failed or was stopped."""

    name: str
    runs: list[Run] = field(default_factory=list)
    stopped_after: float | None = None
    failure: str | None = None

    @property
    def finished(self) -> bool:
        return bool(self.runs) and not self.failure

    @property
    def seconds(self) -> float:
        return median(run.seconds for run in self.runs)

    @property
    def seconds_without_io(self) -> float:
        return median(run.seconds - run.io_seconds for run in self.runs)

    @property
    def startup_seconds(self) -> float:
        return median(run.startup_seconds for run in self.runs)


@dataclass(frozen=True)
class Cell:
    suite: str
    case: Case
    cores: int
    radius: float | None
    rankcover: dict[str, Entrant]  # By the way it is called: direct, threads, ranks, cpp or python.
    peers: list[Entrant]

    @property
    def fastest_peer(self) -> Entrant | None:
        return min((peer for peer in self.peers if peer.finished), key=lambda p: p.seconds, default=None)

    @property
    def failures(self) -> list[Entrant]:
        return [entrant for entrant in (*self.rankcover.values(), *self.peers) if entrant.failure]
