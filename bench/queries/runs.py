"""One checked, timed run of rankcover or of a peer."""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

from bench import commands
from bench.formats import read_graph
from bench.inputs import Workspace
from bench.job import Job
from bench.process import Command, ProgramError, available_cores, run_pinned
from bench.queries.split import CHECKED, Answers, Split
from bench.queries.worker import SINGLE_QUERIES, setting_file

_NANOFLANN_LEAVES = {"covtype": 14, "poker": 20}


@dataclass(frozen=True)
class Run:
    total: float  # From opening the first input to closing the output.
    search: float
    recall: float
    single: float | None = None
    note: str = ""


def _job(folder: str, split: Split | None, k: int, threads: int) -> Job:
    settings = {"leaf_size": _NANOFLANN_LEAVES.get(split.name, 16)} if split else {}
    base, queries = (str(split.base), str(split.queries)) if split else ("", None)
    return Job(base, folder, "euclidean", k, None, None, False, threads, False, queries, settings=settings)


def _output_of(command: Command, environment: dict[str, str], cores: int) -> Any:
    finished = run_pinned(command, environment, cores, None, says_ready=False)
    assert finished
    return json.loads(finished.output.removeprefix("ready"))


def rankcover(space: Workspace, cores: int, *arguments: object) -> dict[str, Any]:
    """Returns the run's --stats."""
    command = [str(word) for word in (space.rankcover, *arguments, "--quiet", "--json", "--threads", cores)]
    return dict(_output_of(command, commands.rankcover_environment(_job("", None, 1, cores)), cores))


@dataclass(frozen=True)
class Contest:
    space: Workspace
    split: Split
    answers: Answers
    k: int
    cores: int

    def rankcover(self, source: Path, *options: object) -> Run:
        with tempfile.TemporaryDirectory(dir=self.space.work) as folder:
            output = Path(folder, "answers.ibin")
            arguments = source, self.split.queries, "-k", self.k, "-o", output, *options
            stats = rankcover(self.space, self.cores, "query", *arguments)
            ids = read_graph(output).ids
            if not stats.get("effort"):
                self.answers.require_exact(ids)
            note = f"{stats['index']}, effort {stats['effort']:g}" if stats.get("effort") else "exact"
            seconds = stats["seconds"]
            return Run(seconds["total"], seconds["search"], self.answers.recall(ids), note=note)

    def rankcover_latency(self, source: Path, *options: object) -> float:
        """The mean time from writing a line to the pipe until its answer has been read."""
        pinned = ["taskset", "--cpu-list", ",".join(map(str, available_cores()[: self.cores]))]
        words = *pinned, self.space.rankcover, "query", source, "-", "-k", self.k, "-o", "-", "-q", *options
        queries = self.answers.queries[: SINGLE_QUERIES + 1].tolist()
        lines = [",".join(f"{value:.17g}" for value in query).encode() + b"\n" for query in queries]
        pipe = subprocess.PIPE
        with subprocess.Popen([str(word) for word in words], stdin=pipe, stdout=pipe, bufsize=0) as process:
            assert process.stdin
            assert process.stdout
            process.stdout.readline()
            times = []
            for line in lines:
                started = perf_counter()
                process.stdin.write(line)
                awaited = self.k
                while awaited:
                    if not (text := process.stdout.read(1 << 16)):
                        raise ProgramError("rankcover closed its output early")
                    awaited -= text.count(b"\n")
                times.append(perf_counter() - started)
            process.stdin.close()
        return sum(times[1:]) / len(times[1:])

    def tune(self, name: str) -> Any:
        """An approximate peer's setting, or None if none reaches the recall."""
        if not (setting := setting_file(name, self.split, self.k)).exists():
            subprocess.run(self._worker("tune", name), env=self._environment(1), check=True)
        return json.loads(setting.read_text())

    def peer(self, name: str, note: str = "") -> Run:
        with tempfile.TemporaryDirectory(dir=self.space.work) as folder:
            output = Path(folder, "graph.ibin")
            if name == "nanoflann":
                job = _job(folder, self.split, self.k, self.cores)
                command = commands.peer_command("nanoflann_kd", job, self.space)
                seconds = _output_of(command, self._environment(self.cores), self.cores)
            else:
                # The worker runs one single-threaded search on each core.
                seconds = _output_of([*self._worker("time", name), output], self._environment(1), self.cores)
            single = seconds.pop("single")
            if seconds.pop("scale", 1) != 1:
                note += f"; scaled up from {CHECKED} queries"
            recall = self.answers.recall(read_graph(output).ids)
        return Run(sum(seconds.values()), seconds["search"], recall, single, note)

    def _environment(self, threads: int) -> dict[str, str]:
        return commands.peer_environment("faiss_flat", _job("", None, self.k, threads))

    def _worker(self, action: str, name: str) -> list[str | Path]:
        files = self.split.base, self.split.queries
        return [sys.executable, "-m", "bench.queries.worker", action, name, *files, str(self.k)]
