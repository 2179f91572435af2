"""scikit-learn's LabelSpreading from a data file to a file of labels. Prints its time as JSON."""

import json
import sys
from pathlib import Path
from time import perf_counter

import numpy as np
from sklearn.semi_supervised import LabelSpreading

from bench.formats import read_points


def main(data: str, labels: str, output: str) -> None:
    started = perf_counter()
    points = read_points(Path(data))
    ids, classes = np.loadtxt(labels, int, delimiter=",", skiprows=1).T
    known = np.full(len(points), -1)
    known[ids] = classes
    found = LabelSpreading(kernel="knn", n_neighbors=10).fit(points, known).transduction_
    np.savetxt(output, found, "%d")
    print(json.dumps({"seconds": perf_counter() - started}))


if __name__ == "__main__":
    main(*sys.argv[1:])
