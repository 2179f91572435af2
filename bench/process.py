"""Running one timed program on chosen cores, with a time limit."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

Command = Sequence[str | Path]


class ProgramError(Exception):
    pass


@dataclass(frozen=True)
class Finished:
    output: str
    wall_seconds: float


def available_cores() -> list[int]:
    return sorted(os.sched_getaffinity(0))


def run_pinned(
    command: Command, environment: dict[str, str], cores: int, limit: float | None, *, says_ready: bool
) -> Finished | None:
    """Returns None if the program was stopped. If it `says_ready`, its limit counts from its first line."""
    pinned = ["taskset", "--cpu-list", ",".join(map(str, available_cores()[:cores])), *command]
    started = perf_counter()
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(
            pinned, env=environment, stdout=subprocess.PIPE, stderr=errors, bufsize=0, start_new_session=True
        ) as process,
    ):
        try:
            if says_ready and process.stdout:
                process.stdout.readline()
            output = process.communicate(timeout=limit)[0]
        except subprocess.TimeoutExpired:
            return None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGTERM)
        if process.returncode != 0:
            errors.seek(0)
            raise ProgramError(f"exit code {process.returncode}: {errors.read().strip()[-1000:]}")
        return Finished(output.decode(), perf_counter() - started)
