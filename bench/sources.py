"""Readers of the public data sets, in the form in which they are published."""

import gzip
import io
import lzma
from pathlib import Path

import numpy as np

from bench.formats import Array, Points

_FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")
_TOKEN_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def unpack(folder: Path, name: str) -> bytes:
    for suffix, decompress in (("", bytes), (".xz", lzma.decompress), (".gz", gzip.decompress)):
        if (path := folder / (name + suffix)).exists():
            return decompress(path.read_bytes())
    raise FileNotFoundError(f"{folder} holds no {name}, {name}.xz or {name}.gz")


def table(folder: Path, names: str, columns: range, delimiter: str = ",") -> Array:
    text = b"".join(unpack(folder, name) for name in names.split())
    return np.loadtxt(io.BytesIO(text), np.float32, delimiter=delimiter, usecols=columns, comments=None)


def word_vectors(folder: Path, name: str, dim: int) -> Array:
    lines = (line.split() for line in unpack(folder, name).splitlines())
    return np.array([fields[-dim:] for fields in lines if len(fields) > dim], np.float32)


def fvecs(folder: Path, name: str) -> Array:
    words = np.frombuffer(unpack(folder, name), "<i4")
    return words.reshape(-1, words[0] + 1)[:, 1:].view("<f4")


def u8bin(folder: Path, name: str) -> Array:
    content = unpack(folder, name)
    return np.frombuffer(content, np.uint8, offset=8).reshape(np.frombuffer(content, "<u4", 2))


def mnist(folder: Path) -> Array:
    return _idx_images(folder, "mnist-train-images.idx", "mnist-t10k-images.idx")


def fashion_mnist() -> Array:
    return _idx_images(_FASHION_MNIST, "train-images-idx3-ubyte", "t10k-images-idx3-ubyte")


def token_table() -> Array:
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open

    with safe_open(hf_hub_download(_TOKEN_MODEL, "model.safetensors"), "np") as weights:
        return np.asarray(weights.get_tensor("embeddings.word_embeddings.weight")[:250_000])


def term_counts(folder: Path, name: str) -> Points:
    from sklearn.datasets import load_svmlight_file

    return load_svmlight_file(io.BytesIO(unpack(folder, name)), dtype=np.float32)[0]


def _idx_images(folder: Path, *names: str) -> Array:
    parts = [np.frombuffer(unpack(folder, name), np.uint8, offset=16) for name in names]
    return np.concatenate(parts).reshape(-1, 28 * 28)


def photographs() -> Array:
    """The two that come with scikit-learn, one above the other, as rows of pixels of three colours."""
    from sklearn.datasets import load_sample_images

    return np.concatenate(load_sample_images().images).astype(np.float32)


def patches(side: int, step: int) -> Array:
    windows = np.lib.stride_tricks.sliding_window_view(photographs(), (side, side, 3))
    return np.asarray(windows[::step, ::step].reshape(-1, side * side * 3))
