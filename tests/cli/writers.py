"""Writers of every input format, made from the formats' descriptions and not from rankcover's code."""

import gzip
import lzma
import subprocess
import textwrap
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

from harness import TIMEOUT_SECONDS


def _zstd(content):
    return subprocess.run(
        ["zstd"], input=content, capture_output=True, check=True, timeout=TIMEOUT_SECONDS
    ).stdout


def _text(separator, compress=bytes, start="", line_end="\n"):
    def write(name, points):
        lines = line_end.join(separator.join(map(str, row)) for row in points.tolist())
        Path(name).write_bytes(compress((start + lines).encode()))

    return write


def _npy(dtype, order="C"):
    return lambda name, points: np.save(name, points.astype(dtype, order=order))


def _bin(dtype):
    def write(name, points):
        Path(name).write_bytes(np.array(points.shape, "<u4").tobytes() + points.astype(dtype).tobytes())

    return write


def _vecs(dtype):
    def write(name, points):
        width = np.array(points.shape[1], "<i4").tobytes()
        Path(name).write_bytes(b"".join(width + row.tobytes() for row in points.astype(dtype)))

    return write


def _idx(type_code, dtype, compress=bytes):
    def write(name, points):
        header = bytes([0, 0, type_code, 3]) + np.array([len(points), 1, points.shape[1]], ">u4").tobytes()
        Path(name).write_bytes(compress(header + points.astype(dtype).tobytes()))

    return write


WRITERS = {
    "data.csv": _text(","),
    "data.data": _text(","),
    "data.tsv": _text("\t"),
    "windows.csv": _text(",", start="\ufeff", line_end="\r\n"),
    "data.csv.gz": _text(",", gzip.compress),
    "data.csv.xz": _text(",", lzma.compress),
    "data.tsv.zst": _text("\t", _zstd),
    "data.npy": _npy("<f4"),
    "doubles.npy": _npy("<f8"),
    "bytes.npy": _npy("u1"),
    "integers.npy": _npy("<i8"),
    "big-endian.npy": _npy(">f4"),
    "fortran.npy": _npy("<f8", "F"),
    "data.fbin": _bin("<f4"),
    "data.u8bin": _bin("u1"),
    "data.fvecs": _vecs("<f4"),
    "data.bvecs": _vecs("u1"),
    "data.idx": _idx(0x08, "u1"),
    "floats.idx": _idx(0x0D, ">f4"),
    "images-idx3-ubyte.gz": _idx(0x08, "u1", gzip.compress),
}


def write_libsvm(name, points):
    rows = (
        " ".join(f"{column + 1}:{value!r}" for column, value in enumerate(row) if value)
        for row in points.tolist()
    )
    Path(name).write_text("".join(f"1 {row}\n" for row in rows))


def write_matrix_market(name, points):
    scipy.io.mmwrite(name, scipy.sparse.coo_matrix(points), precision=17)


def write_scipy(name, points):
    scipy.sparse.save_npz(name, scipy.sparse.csr_matrix(points))


def write_lines(name, strings):
    Path(name).write_text("".join(f"{string}\n" for string in strings), encoding="utf-8")


def write_fasta(name, strings):
    write_lines(name, (f">record {i}\n" + textwrap.fill(string, 60) for i, string in enumerate(strings)))
