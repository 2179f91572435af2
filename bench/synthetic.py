"""Generated inputs. Each is seeded, so every machine times the same rows."""

import numpy as np

from bench.formats import Array, Points


def _random() -> np.random.Generator:
    return np.random.default_rng(1)


def uniform(rows: int, dim: int) -> Array:
    return _random().random((rows, dim), np.float32)


def gaussian(rows: int, dim: int) -> Array:
    return _random().standard_normal((rows, dim), np.float32)


def huge_outliers(rows: int, dim: int) -> Array:
    points = gaussian(rows, dim)
    points[:: rows // 5] *= 1e6
    return points


def tight_far_clusters(rows: int, dim: int) -> Array:
    centres = 1e4 * uniform(4, dim)
    return np.asarray(gaussian(rows, dim) + centres[np.arange(rows) % len(centres)])


def mixed_scales(rows: int, dim: int) -> Array:
    """Two huge two-valued columns set the rounding step, while the small ones decide the neighbours."""
    points = gaussian(rows, dim)
    points[:, :2] = 1e5 * np.sign(points[:, :2])
    return points


def heavy_tails(rows: int, dim: int) -> Array:
    return _random().standard_cauchy((rows, dim)).astype(np.float32)


def log_normal(rows: int, dim: int) -> Array:
    return np.asarray(np.exp(2 * gaussian(rows, dim)))


def lattice(side: int, dim: int) -> Array:
    return np.indices([side] * dim, np.float32).reshape(dim, -1).T.copy()


def sorted_rows(rows: int, dim: int) -> Array:
    points = gaussian(rows, dim)
    return np.asarray(points[np.argsort(points[:, 0])])


def mostly_duplicates(rows: int, dim: int) -> Array:
    """A tenth as many distinct rows, of which a few are very common."""
    chosen = _random().choice(rows // 10, rows, p=_zipf_shares(rows // 10))
    return np.asarray(gaussian(rows // 10, dim)[chosen])


def thin_manifold(rows: int, dim: int) -> Array:
    """A curved sheet of three dimensions, with a little noise."""
    angles = uniform(rows, 3) @ (2 * gaussian(3, dim))
    return np.asarray(np.sin(angles + np.arange(dim, dtype=np.float32)) + 0.002 * gaussian(rows, dim))


def dominant_column(rows: int, dim: int) -> Array:
    points = gaussian(rows, dim)
    points[:, dim // 2] *= 1000
    return points


def places(rows: int) -> Array:
    """Latitudes and longitudes in degrees, gathered around towns of very different sizes."""
    random = _random()
    towns = random.standard_normal((2000, 3))
    towns /= np.linalg.norm(towns, axis=1, keepdims=True)
    homes = random.choice(len(towns), rows, p=_zipf_shares(len(towns)))
    x, y, z = (towns[homes] + 0.01 * random.standard_normal((rows, 3))).T
    return np.column_stack([np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))])


def sign_codes(vectors: Array, bits: int) -> Array:
    """Packed signs of random projections, as embeddings are hashed in practice."""
    return np.packbits((vectors - vectors.mean(axis=0)) @ gaussian(vectors.shape[1], bits) > 0, axis=1)


def planted_codes(rows: int, bits: int, copies: int, flip_chance: float) -> Array:
    """Random packed codes, each in several copies with some bits flipped, in random order."""
    random = _random()
    originals = random.integers(0, 256, (rows // copies, bits // 8), np.uint8)
    flips = np.packbits(random.random((rows, bits), np.float32) < flip_chance, axis=1)
    return np.asarray(originals[random.permutation(rows) // copies] ^ flips)


def zipf_corpus(documents: int, vocabulary: int, mean_length: int) -> Points:
    from scipy import sparse

    random = _random()
    owners = np.repeat(np.arange(documents), 1 + random.poisson(mean_length - 1, documents))
    words = random.choice(vocabulary, len(owners), p=_zipf_shares(vocabulary))
    return sparse.csr_matrix((np.ones(len(words), np.float32), (owners, words)), (documents, vocabulary))


def _zipf_shares(count: int) -> Array:
    weights = 1 / np.arange(1, count + 1)
    return np.asarray(weights / weights.sum())
