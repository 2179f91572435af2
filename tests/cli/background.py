"""Jobs that a test interrupts while they run."""

import os
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from harness import _ENVIRONMENT, BINARY, TIMEOUT_SECONDS


def wait_until(condition, what):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.005)
    return result


def holds_work(checkpoint):
    return any(Path(checkpoint).glob("rankcover.ro*"))


def has_open(pid, name):
    with suppress(
        FileNotFoundError, ProcessLookupError
    ):  # A file was closed meanwhile, or the process ended.
        return any(name in os.path.realpath(file) for file in Path(f"/proc/{pid}/fd").iterdir())
    return False


def environment(**more):
    return os.environ | _ENVIRONMENT | {"OMPI_MCA_mpi_yield_when_idle": "1"} | more


class Job:
    def __init__(self, process):
        self.process = process

    def wait_until(self, condition, what):
        wait_until(lambda: condition() or self.process.poll() is not None, what)
        assert self.process.poll() is None, self.process.stderr.read()

    def ranks(self):
        tasks = Path(f"/proc/{self.process.pid}/task").iterdir()
        return sorted(int(pid) for task in tasks for pid in (task / "children").read_text().split())

    def end(self, seconds=TIMEOUT_SECONDS):
        """Returns the exit code and the messages, once no rank is left to write any."""
        _, messages = self.process.communicate(timeout=seconds)
        return self.process.returncode, messages


@contextmanager
def started(*arguments, ranks=1):
    mpirun = ["mpirun", "--quiet", "--oversubscribe", "-n", ranks] if ranks > 1 else []
    command = [str(word) for word in (*mpirun, BINARY, *arguments)]
    with subprocess.Popen(
        command, env=environment(), stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield Job(process)
        finally:
            process.terminate()
