"""The table of inputs, and their cache in the binary formats that are timed."""

import io
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench import sources, synthetic
from bench.formats import Points, read_points, write_points


@dataclass(frozen=True)
class Workspace:
    data: Path  # The public data files.
    work: Path  # Prepared inputs, brute-force answers, compiled peers and outputs.
    rankcover: Path


Recipe = Callable[[Workspace], Points]


def _sample(*arguments: str) -> Recipe:
    def generate(space: Workspace) -> Points:
        with tempfile.TemporaryDirectory(dir=space.work) as folder:
            path = Path(folder, "sample.fbin")
            subprocess.run([space.rankcover, "sample", *arguments, "--quiet", "-o", path], check=True)
            return read_points(path)

    return generate


def _spread(distribution: Callable[[int, int], Points], dim: int) -> Recipe:
    # Small enough that the worst index on each still ends within seconds.
    return lambda _: distribution(50_000 if dim <= 16 else 20_000 if dim <= 128 else 10_000, dim)


SMALL_DENSE: dict[str, Recipe] = {
    "isolet.fbin": lambda s: sources.table(s.data, "isolet.data", range(617)),
    "siftsmall.fbin": lambda s: sources.fvecs(s.data, "siftsmall_base.fvecs"),
    "bigann10k.fbin": lambda s: sources.u8bin(s.data, "bigann10k.u8bin"),
    "sift5k.fbin": lambda s: sources.table(s.data, "sift5k.tsv", range(128), "\t"),
    "poker-train.fbin": lambda s: sources.table(s.data, "poker-train.data", range(10)),
    "letter.fbin": lambda s: sources.table(s.data, "letter.data", range(1, 17)),
    "pendigits.fbin": lambda s: sources.table(s.data, "pendigits.tra pendigits.tes", range(16)),
    "optdigits.fbin": lambda s: sources.table(s.data, "optdigits.tra optdigits.tes", range(64)),
    "spambase.fbin": lambda s: sources.table(s.data, "spambase.data", range(57)),
    "iris.fbin": lambda s: sources.table(s.data, "iris.data", range(4)),
    "wine.fbin": lambda s: sources.table(s.data, "wine.data", range(1, 14)),
    "glove50.fbin": lambda s: sources.word_vectors(s.data, "glove50-small.txt", 50),
    "fasttext.fbin": lambda s: sources.word_vectors(s.data, "fasttext-polarity.vec", 100),
    "regress.fbin": lambda s: np.load(io.BytesIO(sources.unpack(s.data, "scanpy-regress.npy"))),
}
BY_DIMENSION: dict[str, Recipe] = {
    f"{distribution.__name__}{2**power}.fbin": _spread(distribution, 2**power)
    for distribution in (synthetic.uniform, synthetic.gaussian)
    for power in range(1, 11)
}
UNROUNDABLE: dict[str, Recipe] = {
    "outliers.fbin": lambda _: synthetic.huge_outliers(20_000, 128),
    "far-clusters.fbin": lambda _: synthetic.tight_far_clusters(20_000, 128),
    "mixed-scales.fbin": lambda _: synthetic.mixed_scales(20_000, 128),
}
UNUSUAL: dict[str, Recipe] = {
    "pixels.fbin": lambda _: sources.photographs().reshape(-1, 3),
    "patches5.fbin": lambda _: sources.patches(5, step=3),
    "patches16.fbin": lambda _: sources.patches(16, step=5),
    "cauchy3.fbin": lambda _: synthetic.heavy_tails(500_000, 3),
    "cauchy12.fbin": lambda _: synthetic.heavy_tails(60_000, 12),
    "cauchy128.fbin": lambda _: synthetic.heavy_tails(15_000, 128),
    "lognormal32.fbin": lambda _: synthetic.log_normal(30_000, 32),
    "lattice2.fbin": lambda _: synthetic.lattice(1000, 2),
    "lattice6.fbin": lambda _: synthetic.lattice(8, 6),
    "sorted3.fbin": lambda _: synthetic.sorted_rows(1_000_000, 3),
    "duplicates4.fbin": lambda _: synthetic.mostly_duplicates(300_000, 4),
    "duplicates64.fbin": lambda _: synthetic.mostly_duplicates(50_000, 64),
    "manifold32.fbin": lambda _: synthetic.thin_manifold(200_000, 32),
    "manifold512.fbin": lambda _: synthetic.thin_manifold(50_000, 512),
    "manifold4096.fbin": lambda _: synthetic.thin_manifold(8_000, 4096),
    "dominant8.fbin": lambda _: synthetic.dominant_column(300_000, 8),
    "dominant100.fbin": lambda _: synthetic.dominant_column(50_000, 100),
    "gaussian4096.fbin": lambda _: synthetic.gaussian(5_000, 4096),
    "thousand3.fbin": lambda _: synthetic.gaussian(1_000, 3),
    "thousand50.fbin": lambda _: synthetic.gaussian(1_000, 50),
    "flags.fbin": lambda _: synthetic.uniform(10_000, 200) < 0.2,
    "colours.fbin": lambda _: 255 * synthetic.uniform(200_000, 3),
    "noise75.fbin": lambda _: 255 * synthetic.uniform(10_000, 75),
    "noise300.fbin": lambda _: synthetic.gaussian(5_000, 300),
    "garments.fbin": lambda _: sources.fashion_mnist()[:3_000],
    "plane.fbin": lambda _: synthetic.uniform(10_000_000, 2),
}
RECIPES: dict[str, Recipe] = {
    "covtype.fbin": lambda s: sources.table(s.data, "covtype.data", range(54)),
    "poker.fbin": _sample("poker", "-n", "1025010"),
    "blobs.fbin": _sample("blobs", "--dim", "3", "-n", "2000000"),
    "mnist.fbin": lambda s: sources.mnist(s.data),
    "fashion.fbin": lambda _: sources.fashion_mnist(),
    "words300.fbin": lambda s: sources.fvecs(s.data, "words300.fvecs"),
    "tokens.fbin": lambda _: sources.token_table(),
    "places.fbin": lambda _: synthetic.places(1_000_000),
    "box.fbin": lambda _: synthetic.uniform(1_000_000, 3),
    "codes.u8bin": lambda _: synthetic.sign_codes(sources.token_table()[:100_000], 256),
    "planted.u8bin": lambda _: synthetic.planted_codes(300_000, 256, copies=12, flip_chance=0.04),
    "la1.npz": lambda s: sources.term_counts(s.data, "la1.svm"),
    "zipf.npz": lambda _: synthetic.zipf_corpus(200_000, vocabulary=200_000, mean_length=50),
    "wordlist.txt": lambda s: sources.unpack(s.data, "wordlist.txt").decode().splitlines(),
    **SMALL_DENSE,
    **BY_DIMENSION,
    **UNROUNDABLE,
    **UNUSUAL,
}


def prepare(space: Workspace, name: str, rows: int | None = None) -> Path:
    """Returns the cached file of an input, or of its first `rows` rows, making it if need be."""
    path = space.work / (name if rows is None else f"first{rows}-{name}")
    if not path.exists():
        points = RECIPES[name](space) if rows is None else read_points(prepare(space, name))[:rows]
        unfinished = path.with_name(f"unfinished-{path.name}")
        write_points(unfinished, points)
        unfinished.replace(path)
    return path
