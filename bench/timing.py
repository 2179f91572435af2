"""One checked, timed run of rankcover or of a peer."""

import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from bench import commands
from bench.cases import Case, Peer
from bench.formats import read_graph
from bench.inputs import Workspace
from bench.job import Job
from bench.process import run_pinned
from bench.results import Run
from bench.truth import ESTIMATE_STRIDE, Truth, WrongResultError

LANGUAGES = ("cpp", "python")
# rankcover does not say when its clock starts, so a limit on it is lengthened by more than its start-up.
_STARTUP_ALLOWANCE = 0.15
_SAMPLING_ALLOWANCE = 0.005  # Recall is checked on a sample.


@dataclass(frozen=True)
class Timer:
    """Each run writes into a new folder, so none pays for removing an earlier output."""

    space: Workspace
    case: Case
    input: Path
    queries: Path | None
    truth: Truth
    cores: int
    estimate: bool

    def rankcover(self, ranks: int, index: str | None, limit: float | None = None) -> Run | None:
        with tempfile.TemporaryDirectory(dir=self.space.work) as folder:
            job = replace(self._job(folder), settings={"index": index, "recall": self.case.recall})
            command = commands.rankcover_command(self.space.rankcover, job, ranks)
            environment = commands.rankcover_environment(job)
            limit = limit and limit + _STARTUP_ALLOWANCE
            if not (finished := run_pinned(command, environment, self.cores, limit, says_ready=False)):
                return None
            output = next(Path(folder).glob("graph.*"))
            recall = None
            if self.case.recall:
                recall = self._checked_recall(output, 1, self.case.recall - _SAMPLING_ALLOWANCE)
            else:
                self.truth.require_exact(read_graph(output))
            stats = json.loads(Path(folder, "stats.json").read_text())
            if job.avx2_only and stats["simd"].lower() != "avx2":
                raise WrongResultError(f"rankcover should be limited to AVX2 but used {stats['simd']}")
            seconds = stats["seconds"]
            return Run(
                seconds["total"],
                io_seconds=seconds["read"] + seconds["write"],
                startup_seconds=finished.wall_seconds - seconds["total"],
                recall=recall,
                stats=stats,
                file_bytes=self.input.stat().st_size + output.stat().st_size,
            )

    def peer(self, peer: Peer, limit: float | None) -> Run | None:
        if peer.adapter == "rankcover":
            return self.rankcover(1, peer.settings["index"], limit)
        stride = ESTIMATE_STRIDE if self.estimate and peer.exhaustive else 1
        least = self.case.recall - _SAMPLING_ALLOWANCE if self.case.recall else peer.least_recall
        return self._adapter(peer, stride, limit, lambda output: self._checked_recall(output, stride, least))

    def library(self, language: str) -> Run | None:
        caller = Peer(language, f"rankcover_{language}")
        return self._adapter(caller, 1, None, lambda output: self.truth.require_exact(read_graph(output)))

    def _adapter(
        self, peer: Peer, stride: int, limit: float | None, check: Callable[[Path], float | None]
    ) -> Run | None:
        with tempfile.TemporaryDirectory(dir=self.space.work) as folder:
            job = replace(self._job(folder), settings=peer.settings, query_stride=stride)
            command = commands.peer_command(peer.adapter, job, self.space)
            environment = commands.peer_environment(peer.adapter, job)
            finished = run_pinned(command, environment, self.cores, limit, says_ready=True)
            if not finished:
                return None
            recall = check(next(Path(folder).glob("graph.*")))
        seconds = json.loads(finished.output)
        seconds.pop("single", None)
        return Run(
            sum(seconds.values()) + (stride - 1) * (seconds["search"] + seconds["write"]),
            io_seconds=seconds["read"] + stride * seconds["write"],
            startup_seconds=finished.wall_seconds - sum(seconds.values()),
            recall=recall,
            estimated=stride > 1,
        )

    def _checked_recall(self, output: Path, stride: int, least: float) -> float:
        if (recall := self.truth.recall(read_graph(output), stride)) < least:
            raise WrongResultError(f"recall {recall:.3f} is below {least:.3f}")
        return recall

    def _job(self, folder: str) -> Job:
        case = self.case
        return Job(
            input=str(self.input),
            output_folder=folder,
            metric=case.metric,
            k=case.k,
            radius=self.truth.radius,
            box=case.box,
            tfidf=case.tfidf,
            threads=self.cores,
            avx2_only=case.avx2_only,
            query_file=str(self.queries) if self.queries else None,
        )
