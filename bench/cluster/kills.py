"""Kills a job at random moments, a rank or mpirun, and resumes it each time until it ends."""

import os
import random
import re
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from bench.cluster.runs import Bench, print_row


def _children(pid: int) -> list[int]:
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return [int(child) for task in tasks for child in (task / "children").read_text().split()]


class _Saves:
    """When each rank last added to the checkpoint, seen from outside."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.began = time.time()

    def seconds_since_last(self) -> float | None:
        times = []
        for path in self.folder.glob("rankcover.ro*"):
            with suppress(FileNotFoundError):
                times.append(path.stat().st_mtime)
        last = max(times, default=0)
        return time.time() - last if last > self.began else None


def kills(
    bench: Bench, name: str, ranks: int, count: int, interval: float, seed: int, expected: str | None
) -> None:
    """`expected` is the digest of an unbroken run, which is made if it is not given."""
    if expected is None:
        bench.run(name, ranks)
        expected = bench.digest()
        print(f"An unbroken run gives {expected}", flush=True)
    if count == 0:
        return
    folder = bench.work / "checkpoint"
    command = bench.command(name, ranks, "--checkpoint", folder, "--checkpoint-every", interval)
    shutil.rmtree(folder, ignore_errors=True)
    bench.output.unlink(missing_ok=True)
    chance = random.Random(seed)
    print_row("Kill", "Of", "After, s", "Since a save, s", "Gone in, s", "Rows that it resumed with")
    killed = 0
    while True:
        saves = _Saves(folder)
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as job:
            delay = chance.uniform(0.5, 3 * interval)
            with suppress(subprocess.TimeoutExpired):
                job.wait(delay if killed < count else None)
            if job.poll() is None:
                victim = job.pid if killed % 2 else chance.choice(_children(job.pid) or [job.pid])
                unsaved, struck = saves.seconds_since_last(), time.perf_counter()
                os.kill(victim, signal.SIGKILL)
                resumed = re.findall(r"resuming with (\d+|the pairs)", job.communicate()[1]) or ["-"]
                killed += 1
                print_row(
                    killed,
                    "mpirun" if victim == job.pid else "a rank",
                    f"{delay:.1f}",
                    "none yet" if unsaved is None else f"{unsaved:.1f}",
                    f"{time.perf_counter() - struck:.1f}",
                    resumed[-1],
                )
                assert not bench.output.exists() or bench.digest() == expected, "a partial output"
                continue
            assert job.returncode == 0, job.communicate()[1]
        assert bench.digest() == expected, "the graph differs"
        assert not folder.exists(), "the checkpoint is left"
        assert not list(bench.work.glob(".graph*")), "hidden files are left"
        print("The job ended with the same bytes", flush=True)
        if killed >= count:
            return
        bench.output.unlink()
