"""Running rankcover for its figures, and the inputs that only these measurements use."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bench import inputs, sources
from bench.cluster.runs import Stats, Word, print_row
from bench.formats import Array, write_points
from bench.process import run_pinned


def _chess(folder: Path) -> Array:
    """The three pieces' files and ranks, with the files a to h as 1 to 8."""
    cells = (line.split(b",")[:6] for line in sources.unpack(folder, "krkopt.data").splitlines())
    return np.array([[b"abcdefgh".find(cell) + 1 or int(cell) for cell in row] for row in cells])


def _uci(name: str, columns: int) -> inputs.Recipe:
    return lambda space: sources.table(space.data, name, range(columns))


_RECIPES: dict[str, inputs.Recipe] = {
    "chess": lambda space: _chess(space.data),
    "pendigits-test": _uci("pendigits.tes", 16),
    "pendigits-train": _uci("pendigits.tra", 16),
    "optdigits-test": _uci("optdigits.tes", 64),
    "optdigits-train": _uci("optdigits.tra", 64),
    "mnist-train": lambda space: sources.mnist(space.data)[:60_000],
}


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


class Runner:
    def __init__(self, space: inputs.Workspace) -> None:
        self.space = space
        self.folder = space.work / "analysis"
        self.folder.mkdir(parents=True, exist_ok=True)

    def input(self, name: str) -> Path:
        if name not in _RECIPES:
            return inputs.prepare(self.space, f"{name}.fbin")
        path = self.folder / f"{name}.fbin"
        write_points(path, _RECIPES[name](self.space))
        return path

    @staticmethod
    def figures_of(command: Sequence[Word], cores: int) -> Stats:
        """Runs a program that prints JSON. Inherited tuning could hold back its BLAS."""
        environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
        environment |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(cores))
        finished = run_pinned(list(map(str, command)), environment, cores, None, says_ready=False)
        assert finished is not None
        figures: Stats = json.loads(finished.output)
        return figures

    def run(self, *arguments: Word, cores: int = 1) -> Stats:
        return self.figures_of([self.space.rankcover, *arguments, "--json", "--quiet"], cores)
