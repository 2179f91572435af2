"""Seeded inputs."""

import numpy as np


def random():
    return np.random.default_rng(7)


def gaussian(rows, dim, dtype=np.float32):
    return random().standard_normal((rows, dim)).astype(dtype)


def integers(rows, dim, below, dtype=np.uint8):
    """With few values, these are full of ties and duplicates."""
    return random().integers(0, below, (rows, dim)).astype(dtype)


def clusters(rows, dim, dtype=np.float32):
    centres = 5 * random().uniform(-1, 1, (6, dim))
    return (centres[np.arange(rows) % len(centres)] + gaussian(rows, dim, float)).astype(dtype)


def lattice(side, dim):
    return np.indices([side] * dim).reshape(dim, -1).T.astype(float)


def places(rows):
    """Latitudes and longitudes, a third of them around the North Pole and a third on the date line."""
    degrees = random().uniform([-90, -180], [90, 180], (rows, 2))
    degrees[0::3, 0] = 90 - np.abs(degrees[0::3, 0]) / 20
    degrees[1::3, 1] = np.copysign(180, degrees[1::3, 1]) - degrees[1::3, 1] / 50
    return degrees


def word_counts(rows, vocabulary=150):
    shares = 1 / np.arange(1, vocabulary + 1)
    return random().multinomial(60, shares / shares.sum(), rows).astype(float)


def sparse_reals(rows, dim=150):
    """Signed values. Many rows share no column, and one is empty."""
    values = gaussian(rows, dim, float) * (np.random.default_rng(8).random((rows, dim)) < 0.06)
    values[17] = 0
    return values


def strings(rows, alphabet, longest):
    generator = random()
    return [
        "".join(generator.choice(list(alphabet), generator.integers(1, longest + 1))) for _ in range(rows)
    ]
