"""The accuracy and the speed of label, beside scikit-learn's LabelSpreading."""

import sys
import warnings
from pathlib import Path
from statistics import median

import numpy as np
from scipy import sparse
from sklearn.semi_supervised import LabelSpreading

from bench import sources
from bench.analysis.runs import Runner, print_header
from bench.cluster.runs import print_row
from bench.formats import Array, read_graph

_K = 10
_DRAWS = 10
_METHODS = ("bestmatch", "kprop", "sw-kprop")
# Its defaults, and about the damping that KProp has.
_SPREADINGS = {"LabelSpreading": {}, "The same, alpha 0.9": {"alpha": 0.9, "max_iter": 1000}}


def _classes(folder: Path, name: str) -> Array:
    if name == "isolet":
        return sources.table(folder, "isolet.data", range(617, 618)).astype(int)
    parts = (sources.unpack(folder, f"mnist-{part}-labels.idx") for part in ("train", "t10k"))
    return np.concatenate([np.frombuffer(part, np.uint8, offset=8) for part in parts]).astype(int)


def _draw(classes: Array, each: int, seed: int, path: Path) -> Array:
    """Writes the labels of some rows of every class, and returns them with -1 for the rest."""
    random = np.random.default_rng([each, seed])
    members = (np.flatnonzero(classes == name) for name in np.unique(classes))
    ids = np.concatenate([random.choice(rows, each, replace=False) for rows in members])
    np.savetxt(path, np.column_stack([ids, classes[ids]]), "%d", ",", header="id,label", comments="")
    return np.where(np.isin(np.arange(len(classes)), ids), classes, -1)


def _written_labels(path: Path) -> Array:
    return np.array([int(line.split(",")[1] or -1) for line in path.read_text().splitlines()[1:]])


def _spread(ids: Array, known: Array, settings: dict[str, float]) -> Array:
    """With the graph that its knn kernel would compute, in which a row is its own first neighbour."""
    rows = len(ids)
    lists = np.column_stack([np.arange(rows), ids[:, :-1]])
    graph = sparse.csr_matrix((np.ones(lists.size), lists.ravel(), np.arange(rows + 1) * _K), (rows, rows))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model = LabelSpreading(kernel=lambda *_: graph, **settings).fit(np.zeros((rows, 1)), known)
    return np.asarray(model.transduction_)


def accuracy(runner: Runner, sets: list[str] | None, labels_each: list[int]) -> None:
    print_header("Data", "Labels a class", *_METHODS, *_SPREADINGS, "Blank under kprop")
    graph, given, output = (runner.folder / name for name in ("graph.npz", "given.csv", "labels.csv"))
    for name in sets or ("mnist", "isolet"):
        data, classes = runner.input(name), _classes(runner.space.data, name)
        runner.run("graph", data, "-k", _K, "-o", graph)
        ids = read_graph(graph).ids
        for each in labels_each:
            shares, blank = [], 0.0
            for seed in range(_DRAWS):
                known = _draw(classes, each, seed, given)
                found = {}
                for method in _METHODS:
                    runner.run("label", data, given, "--graph", graph, "--method", method, "-o", output)
                    found[method] = _written_labels(output)
                found |= {method: _spread(ids, known, settings) for method, settings in _SPREADINGS.items()}
                shares.append([100 * (labels == classes)[known < 0].mean() for labels in found.values()])
                blank += (found["kprop"] < 0).mean() / _DRAWS
            cells = (f"{column.mean():.1f} ± {column.std(ddof=1):.1f}" for column in np.transpose(shares))
            print_row(name, each, *cells, f"{blank:.2%}")


def speed(runner: Runner, core_counts: list[int]) -> None:
    print_header("MNIST, cores", "label", "Right", "LabelSpreading", "Right", "Ratio")
    data, classes = runner.input("mnist"), _classes(runner.space.data, "mnist")
    given, output = runner.folder / "given.csv", runner.folder / "labels.csv"
    _draw(classes, 3, 0, given)
    for cores in core_counts:
        runs = [runner.run("label", data, given, "-o", output, cores=cores) for _ in range(3)]
        ours, right = median(run["seconds"]["total"] for run in runs), _written_labels(output) == classes
        peer = [sys.executable, "-m", "bench.analysis.spreading", str(data), str(given), str(output)]
        theirs = runner.figures_of(peer, cores)["seconds"]
        cells = f"{ours:.2f}", f"{right.mean():.1%}", f"{theirs:.1f}"
        print_row(cores, *cells, f"{(np.loadtxt(output) == classes).mean():.1%}", f"{theirs / ours:.1f}x")
