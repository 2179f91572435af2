"""Particle snapshots in several HDF5 files, as Gadget writes them."""

import h5py
import numpy as np

import samples
from harness import Graph

BOX = 100
POSITIONS = np.vstack([[[BOX, 0, 5], [-1e-3, BOX + 1e-3, 5]], samples.integers(108, 3, below=BOX)])
SEARCH = ("--dataset", "PartType1/Coordinates", "--box", BOX, "-k", 4)


def snapshot():
    """The first and the sixth of its 13 files have no particles of type 1."""
    parts = np.split(POSITIONS, [0, 10, 20, 30, 40, 40, 50, 60, 70, 80, 90, 100])
    names = [f"snap.{number}.hdf5" for number in range(len(parts))]
    for name, part in zip(names, parts, strict=True):
        with h5py.File(name, "w") as file:
            file.create_group("Header").attrs.update(
                BoxSize=float(BOX), NumFilesPerSnapshot=len(parts), NumPart_ThisFile=[2, len(part)]
            )
            file["PartType0/Coordinates"] = np.zeros((2, 3))
            if len(part):
                file["PartType1/Coordinates"] = part
    return names


def test_files_without_the_particles_add_no_rows(rankcover, ranks):
    summary = rankcover.run("graph", *snapshot(), *SEARCH, "-o", "graph.npz", ranks=ranks).stderr
    apart = np.abs(POSITIONS[:, None] - POSITIONS) % BOX
    distances = np.linalg.norm(np.minimum(apart, BOX - apart), axis=2)
    np.fill_diagonal(distances, np.inf)
    graph = Graph.load("graph.npz")
    np.testing.assert_allclose(graph.distances, np.sort(distances)[:, :4])
    np.testing.assert_allclose(graph.distances, np.take_along_axis(distances, graph.ids, axis=1))
    assert "snapshot in 13 files with BoxSize 100" in summary
    assert "in a periodic box of 100" in summary
    assert "ids follow" not in summary


def test_the_summary_tells_when_files_are_not_in_the_order_of_their_numbers(rankcover):
    summary = rankcover.run("graph", *sorted(snapshot()), *SEARCH, "-o", "graph.npz").stderr
    assert "snap.12.hdf5 before snap.2.hdf5" in summary


def test_particles_that_the_header_counts_must_be_there(rankcover):
    names = snapshot()
    with h5py.File(names[3], "r+") as file:
        del file["PartType1"]
    rankcover.refuses_graph(*names, *SEARCH, naming=[names[3], "PartType1/Coordinates"])
