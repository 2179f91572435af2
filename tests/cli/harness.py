"""Runs the binary as a user would, in the current folder."""

import json
import os
import re
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

BINARY = Path(os.environ.get("RANKCOVER", Path(__file__).parents[2] / "build/rankcover")).resolve()
TIMEOUT_SECONDS = 60

_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    # Probing for network fabrics would take most of each run.
    "OMPI_MCA_pml": "ob1",
    # Open MPI leaks by design. The unit tests look for leaks.
    "ASAN_OPTIONS": "detect_leaks=0",
}


@dataclass
class Graph:
    """One array of ids and one of distances for each row."""

    ids: np.ndarray | list
    distances: np.ndarray | list

    @classmethod
    def load(cls, path):
        with np.load(path) as arrays:
            ids, distances = arrays["indices"], arrays["distances"]
            if "indptr" not in arrays:
                return cls(ids, distances)
            indptr = arrays["indptr"]
        assert (indptr[0], indptr[-1]) == (0, len(ids))
        return cls(np.split(ids, indptr[1:-1]), np.split(distances, indptr[1:-1]))


def save(points, name="data.npy"):
    """Writes an array as .npy, with a flat one as a single column, and returns the name."""
    points = np.asarray(points)
    np.save(name, points[:, None] if points.ndim == 1 else points)
    return name


def folder_contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


class Rankcover:
    def attempt(self, *arguments, ranks=1, env=None, stdin=None, wrapper=()):
        """`wrapper` is a command that starts each rank, such as prlimit."""
        mpirun = ["mpirun", "--oversubscribe", "-n", ranks] if ranks > 1 else []
        command = [str(word) for word in (*mpirun, *wrapper, BINARY, *arguments)]
        with subprocess.Popen(
            command,
            env=os.environ | _ENVIRONMENT | (env or {}),
            stdin=subprocess.DEVNULL if stdin is None else subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                stdout, stderr = process.communicate(stdin, TIMEOUT_SECONDS)
            finally:
                # Unlike SIGKILL, this lets mpirun take its ranks with it.
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGTERM)
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)

    def run(self, *arguments, **options):
        result = self.attempt(*arguments, **options)
        assert result.returncode == 0, result.stderr
        return result

    def graph(self, data, *arguments, **options):
        self.run("graph", data, *arguments, "-o", "graph.npz", **options)
        return Graph.load("graph.npz")

    def graph_bytes(self, data, *arguments, output="graph.npz", **options):
        Path(output).unlink(missing_ok=True)
        self.run("graph", data, *arguments, "-o", output, **options)
        return Path(output).read_bytes()

    def stats(self, data, *arguments, **options):
        self.graph(data, *arguments, "--stats", "stats.json", **options)
        return json.loads(Path("stats.json").read_text())

    def refuses(self, *arguments, naming, **options):
        """Expects exit code 2, one line with every word of `naming`, and no file made or changed."""
        before = folder_contents()
        result = self.attempt(*arguments, **options)
        message = result.stdout + result.stderr
        assert result.returncode == 2, message
        assert len(message.splitlines()) == 1, message
        for word in naming:
            assert re.search(rf"(?<!\w){re.escape(str(word))}(?!\w)", message, re.IGNORECASE), message
        assert folder_contents() == before

    def refuses_graph(self, data, *arguments, **options):
        Path("graph.npz").write_text("an earlier result")
        self.refuses("graph", data, *arguments, "-o", "graph.npz", **options)
