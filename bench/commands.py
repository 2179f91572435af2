"""The command line and environment of rankcover and of each peer."""

import json
import os
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from bench.formats import read_shape
from bench.inputs import Workspace
from bench.job import Job
from bench.process import Command

_PEERS = Path(__file__).parent / "peers"
_INHERITED_TUNING = ("OPENBLAS_", "OMP_", "GOMP_", "NUMBA_", "FAISS_", "NPY_", "RANKCOVER_")
_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")


def _clean_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith(_INHERITED_TUNING)}


def rankcover_command(binary: Path, job: Job, ranks: int) -> Command:
    folder = Path(job.output_folder)
    inputs = ("query", job.input, job.query_file) if job.query_file else ("graph", job.input)
    command: list[str | Path] = [binary, *inputs, "--quiet", "--stats", folder / "stats.json"]
    command += ["--threads", str(job.threads // ranks), "--metric", job.metric]
    if job.radius:
        command += ["--radius", repr(job.radius), "-o", folder / "graph.npz"]
    else:
        command += ["-k", str(job.k), "-o", folder / "graph.ibin"]
    if index := job.settings["index"]:
        command += ["--index", index]
    if recall := job.settings.get("recall"):
        command += ["--recall", str(recall)]
    if job.box:
        command += ["--box", str(job.box)]
    if job.tfidf:
        command.append("--tfidf")
    if job.metric == "hamming":
        command.append("--packed")
    # Unbound ranks keep the cores that mpirun was pinned to.
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)]
    return command if ranks == 1 else [*mpirun, *command]


def rankcover_environment(job: Job) -> dict[str, str]:
    return _clean_environment() | ({"RANKCOVER_SIMD": "avx2"} if job.avx2_only else {})


def peer_command(adapter: str, job: Job, space: Workspace) -> Command:
    queries = [job.query_file] if job.query_file else []
    if adapter == "rankcover_cpp":
        caller = space.rankcover.with_name("time_library")
        return [caller, job.input, job.output_folder, str(job.k), job.metric, *queries]
    if adapter == "nanoflann_kd":
        numbers = job.settings["leaf_size"], job.k_with_self, job.radius or 0
        return [
            _compile_nanoflann(job, space.work),
            job.input,
            job.output_folder,
            *map(str, numbers),
            *queries,
        ]
    if adapter == "fnn_cover":
        return ["Rscript", _PEERS / "fnn_cover.R", job.input, job.output_folder, str(job.k)]
    return [sys.executable, "-m", "bench.worker", adapter, json.dumps(asdict(job))]


def peer_environment(adapter: str, job: Job) -> dict[str, str]:
    environment = _clean_environment() | dict.fromkeys(_THREAD_COUNTS, str(job.threads))
    if job.avx2_only:
        environment |= {"OPENBLAS_CORETYPE": "Haswell", "FAISS_SIMD_LEVEL": "AVX2"}
    elif adapter.startswith("faiss"):
        environment |= _widest_blas_kernels()
    return environment


def _widest_blas_kernels() -> dict[str, str]:
    """FAISS ships an old OpenBLAS, which on a processor it does not know falls back on code without AVX."""
    features = Path("/proc/cpuinfo").read_text().split()
    for feature, core in (("avx512bw", "SkylakeX"), ("avx2", "Haswell")):
        if feature in features:
            return {"OPENBLAS_CORETYPE": core}
    return {}


def _compile_nanoflann(job: Job, work: Path) -> Path:
    source = _PEERS / "nanoflann_kd.cpp"
    dimension = read_shape(Path(job.input))[1]
    binary = work / f"nanoflann-{job.metric}-{dimension}"
    if not binary.exists() or binary.stat().st_mtime < source.stat().st_mtime:
        flags = ["-std=c++20", "-O3", "-march=native", "-DNDEBUG", "-fopenmp"]
        fixed = [f"-DDIMENSION={dimension}", f"-DMETRIC={job.metric.capitalize()}"]
        subprocess.run(["g++", *flags, *fixed, source, "-o", binary], check=True)
    return binary
