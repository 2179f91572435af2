"""Making inputs, and running `graph` on them."""

import hashlib
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import synthetic
from bench.formats import write_points

Stats = dict[str, Any]
Word = str | int | float | Path


@dataclass(frozen=True)
class Bench:
    rankcover: Path
    work: Path

    @property
    def output(self) -> Path:
        return self.work / "graph.ibin"

    def input(self, name: str) -> Path:
        """A name is `blobs:ROWS`, `poker:ROWS`, `gaussian:ROWS` in 256 dimensions, or a file."""
        kind, _, rows = name.partition(":")
        if not rows:
            return Path(name)
        path = self.work / f"{kind}-{rows}.fbin"
        if path.exists():
            return path
        if kind == "gaussian":
            write_points(path, synthetic.gaussian(int(rows), 256))
        else:
            subprocess.run([self.rankcover, "sample", kind, "-n", rows, "-o", path, "--quiet"], check=True)
        return path

    def command(self, name: str, ranks: int, *options: Word, k: int = 10) -> list[str]:
        mpirun: list[Word] = ["mpirun", "--quiet", "--allow-run-as-root", "--oversubscribe", "-n", ranks]
        job: list[Word] = [self.rankcover, "graph", self.input(name), "-k", k, "-o", self.output, *options]
        return [str(word) for word in (*(mpirun if ranks > 1 else []), *job, "--threads", 1)]

    def run(self, name: str, ranks: int, *options: Word, k: int = 10) -> Stats:
        command = self.command(name, ranks, *options, "--json", "--quiet", k=k)
        self.output.unlink(missing_ok=True)
        stats: Stats = json.loads(subprocess.check_output(command, stdin=subprocess.DEVNULL))
        return stats

    def digest(self) -> str:
        digest = hashlib.sha1()
        with self.output.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
        return digest.hexdigest()


def of_ranks(stats: Stats, key: str) -> list[int]:
    return [rank[key] for rank in stats["ranks"]]


def print_row(*cells: Word) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
