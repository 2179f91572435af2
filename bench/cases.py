"""The table of benchmarks: which input, against which peers with which settings, and the target."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from bench.inputs import BY_DIMENSION, SMALL_DENSE, UNROUNDABLE


@dataclass(frozen=True)
class Peer:
    name: str
    adapter: str  # A file in peers/, without its ending, or "rankcover".
    settings: dict[str, Any] = field(default_factory=dict)
    least_recall: float = 0.99  # Exact peers work in float32, so they may swap near-ties.
    exhaustive: bool = False  # Every query costs the same, so a share of them gives an estimate.


@dataclass(frozen=True)
class Case:
    input: str
    peers: tuple[Peer, ...]  # The one expected to be fastest comes first.
    target: float  # The least ratio of the fastest peer's time to rankcover's.
    k: int = 10
    metric: str = "euclidean"
    queries: str | None = None  # Another input, whose rows are answered in place of the graph.
    index: str | None = None
    recall: float | None = None  # What rankcover is asked for, and the peers are tuned to.
    mean_degree: int | None = None  # Asks for a radius graph, with the radius that gives this many a row.
    box: float | None = None
    tfidf: bool = False
    avx2_only: bool = False
    cores: tuple[int, ...] = (1, 2)
    checked_rows: int = 200
    ranks_target: float | None = None  # The least speed-up of two ranks over one.
    margin: float | None = None  # The default of --margin.
    note: str = ""

    @property
    def input_name(self) -> str:
        return Path(self.input).stem

    @property
    def suits_libraries(self) -> bool:
        """The callers in bench/ take dense rows, k and a metric, and nothing else."""
        return self.input.endswith(".fbin") and not (
            self.index or self.recall or self.mean_degree or self.box or self.avx2_only
        )

    def describe_job(self, radius: float | None) -> str:
        parts = (
            f"radius {radius:.3g}" if radius else f"k={self.k}",
            self.queries and f"queries {Path(self.queries).stem}",
            self.metric != "euclidean" and self.metric,
            self.box and "periodic",
            self.tfidf and "TF-IDF",
            self.index,
            self.recall and f"recall {self.recall}",
            self.note,
        )
        return ", ".join(str(part) for part in parts if part)


def nanoflann(leaf_size: int) -> Peer:
    return Peer("nanoflann", "nanoflann_kd", {"leaf_size": leaf_size})


def scipy(leaf_size: int) -> Peer:
    return Peer("scipy", "scipy_kd", {"leafsize": leaf_size, "balanced_tree": False})


def sklearn_tree(leaf_size: int) -> Peer:
    return Peer("sklearn", "sklearn_tree", {"leaf_size": leaf_size})


def sklearn_brute(**config: int) -> Peer:
    return Peer("sklearn", "sklearn_brute", config, exhaustive=True)


def mlpack(**settings: Any) -> Peer:
    return Peer("mlpack", "mlpack_tree", settings)


def pynndescent(**settings: float) -> Peer:
    return Peer("pynndescent", "nn_descent", settings, least_recall=0.95)


def hnswlib(**settings: int) -> Peer:
    return Peer("hnswlib", "hnsw", settings, least_recall=0.95)


def fast_scan(lists: int, subspaces: int, probes: int, rerank: float) -> Peer:
    factory = f"IVF{lists},PQ{subspaces}x4fs,RFlat"
    return faiss("faiss-fastscan", factory, f"nprobe={probes},k_factor_rf={rerank}")


def faiss(name: str, factory: str, search: str, **settings: int) -> Peer:
    return Peer(
        name, "faiss_approximate", {"factory": factory, "search": search, **settings}, exhaustive=True
    )


def graph_peers(lists: int, probes: int, ef: int, links: int = 8, dtype: str = "f16") -> tuple[Peer, ...]:
    """The slower peers, at about the least effort that could reach the recall."""
    usearch = {"connectivity": links, "expansion_add": 5 * links, "expansion_search": ef, "dtype": dtype}
    return (
        faiss("faiss-ivf", f"IVF{lists},Flat", f"nprobe={probes}"),
        hnswlib(M=links, ef_construction=5 * links, ef=ef),
        Peer("usearch", "usearch_graph", usearch),
        faiss("faiss-hnsw", f"HNSW{links}", f"efSearch={ef}", ef_construction=5 * links),
    )


def approximate(name: str, recall: float, target: float, *peers: Peer) -> Case:
    return Case(name, peers, target, recall=recall, checked_rows=200 if name == "tokens.fbin" else 1000)


def by_hand(*indexes: str) -> tuple[Peer, ...]:
    return tuple(Peer(index, "rankcover", {"index": index}) for index in indexes)


FNN = Peer("fnn", "fnn_cover")
FAISS = Peer("faiss", "faiss_flat", {"query_block": 1024, "data_block": 1024}, exhaustive=True)
FAISS_BINARY = Peer("faiss", "faiss_flat", exhaustive=True)
RAPIDFUZZ = Peer("rapidfuzz", "rapidfuzz_matrix", {"block_rows": 1024}, exhaustive=True)
BRUTE_FORCE = (FAISS, sklearn_brute(pairwise_dist_chunk_size=1024))
SPARSE_TOP_N = Peer("sparse_dot_topn", "sparse_topn", exhaustive=True)
EVERY_INDEX = by_hand(*(f"{name}:sketch={use}" for name in ("kd", "scan", "cover") for use in ("no", "yes")))

COVERTYPE_PEERS = (nanoflann(14), mlpack(leaf_size=32), scipy(32), sklearn_tree(32))
POKER_PEERS = (nanoflann(20), mlpack(leaf_size=20, algorithm="single_tree"), scipy(64), sklearn_tree(64))
BLOB_PEERS = (nanoflann(30), scipy(32), mlpack(leaf_size=20, algorithm="single_tree"), sklearn_tree(16))
MNIST_APPROXIMATE = (
    pynndescent(n_neighbors=11, n_trees=5, n_iters=3),
    hnswlib(M=8, ef_construction=40, ef=24),
)
FASHION_APPROXIMATE = (
    pynndescent(n_neighbors=11, n_trees=4, n_iters=4),
    hnswlib(M=8, ef_construction=40, ef=28),
)

COVERTYPE = Case("covtype.fbin", COVERTYPE_PEERS, 3, checked_rows=1000)
POKER = Case("poker.fbin", POKER_PEERS, 7, checked_rows=1000)
BLOBS = Case("blobs.fbin", BLOB_PEERS, 2)
MNIST = Case("mnist.fbin", BRUTE_FORCE, 12, checked_rows=1000)
FASHION = Case("fashion.fbin", BRUTE_FORCE, 12, checked_rows=1000)
WORDS = Case("words300.fbin", BRUTE_FORCE, 4)
TOKENS = Case("tokens.fbin", BRUTE_FORCE, 4)
APPROXIMATE = "against recall 0.95"

SUITES: dict[str, list[Case]] = {
    "low": [
        COVERTYPE,
        replace(POKER, ranks_target=1.7),
        BLOBS,
        replace(COVERTYPE, k=100),
        replace(POKER, k=100),
        replace(BLOBS, k=100),
    ],
    "cover": [replace(COVERTYPE, index="cover", peers=(FNN, mlpack(tree_type="cover")), target=10)],
    "high": [
        replace(MNIST, ranks_target=1.7),
        FASHION,
        WORDS,
        replace(MNIST, target=1, note=APPROXIMATE, peers=MNIST_APPROXIMATE),
        replace(FASHION, target=1, note=APPROXIMATE, peers=FASHION_APPROXIMATE),
        replace(MNIST, k=100, target=8),
        replace(FASHION, k=100, target=8),
        replace(WORDS, k=100, target=3),
        TOKENS,
        replace(TOKENS, k=100, target=3),
    ],
    "approximate": [
        approximate(
            "mnist.fbin",
            0.95,
            3,
            fast_scan(128, 196, 7, 2),
            pynndescent(n_neighbors=11, n_trees=4, n_iters=3),
            *graph_peers(256, 6, 24, dtype="i8"),
        ),
        approximate(
            "fashion.fbin",
            0.95,
            3,
            FASHION_APPROXIMATE[0],
            fast_scan(128, 196, 5, 3),
            *graph_peers(256, 4, 28, dtype="i8"),
        ),
        approximate(
            "words300.fbin",
            0.95,
            2,
            fast_scan(256, 150, 22, 3),
            pynndescent(n_neighbors=14, n_trees=4, n_iters=4),
            *graph_peers(256, 22, 40),
        ),
        approximate(
            "mnist.fbin",
            0.99,
            2,
            fast_scan(256, 196, 20, 3.5),
            pynndescent(n_neighbors=14, n_trees=5, n_iters=4),
            *graph_peers(256, 12, 60, dtype="i8"),
        ),
        approximate(
            "fashion.fbin",
            0.99,
            2,
            fast_scan(128, 196, 9, 6),
            pynndescent(n_neighbors=16, n_trees=4, n_iters=5),
            *graph_peers(256, 9, 70, dtype="i8"),
        ),
        approximate(
            "words300.fbin",
            0.99,
            2,
            fast_scan(256, 150, 78, 3),
            pynndescent(n_neighbors=24, n_trees=4, n_iters=5),
            *graph_peers(256, 70, 120),
        ),
        approximate(
            "tokens.fbin",
            0.95,
            3,
            fast_scan(512, 192, 36, 8),
            pynndescent(n_neighbors=40, n_trees=4),
            *graph_peers(512, 30, 200, links=16),
        ),
        approximate(
            "tokens.fbin",
            0.99,
            2,
            fast_scan(512, 192, 90, 16),
            pynndescent(n_neighbors=60, n_trees=4),
            *graph_peers(512, 70, 600, links=16),
        ),
    ],
    "rct": [
        replace(
            case, k=100, index="rct", recall=0.95, target=2, peers=(hnswlib(M=8, ef_construction=40, ef=101),)
        )
        for case in (COVERTYPE, MNIST)
    ],
    "lsh": [
        Case(
            "words300.fbin",
            (faiss("faiss-lsh", "LSH256r,RFlat", "k_factor_rf=3"),),
            2,
            metric="cosine",
            index="lsh",
            recall=0.9,
        ),
        Case(
            "planted.u8bin",
            (Peer("faiss-multihash", "faiss_approximate", {"tables": 7, "bits": 16, "flips": 0}),),
            2,
            metric="hamming",
            index="lsh",
            recall=0.9,
        ),
    ],
    "avx2": [replace(MNIST, avx2_only=True, target=5), replace(WORDS, avx2_only=True, target=1.5)],
    "auto": [
        *(
            # An index that is slower than auto decides nothing, so it is stopped soon after.
            Case(name, EVERY_INDEX, 1 / 1.25, cores=(1,), margin=1.5)
            for name in (*SMALL_DENSE, *BY_DIMENSION, *(c.input for c in (COVERTYPE, MNIST, FASHION, WORDS)))
        ),
        *(Case(name, by_hand("scan"), 1 / 1.2, cores=(1,)) for name in UNROUNDABLE),
    ],
    "metrics": [
        replace(WORDS, metric="cosine", peers=(FAISS,), target=2),
        Case("covtype.fbin", (nanoflann(20), scipy(32)), 2, metric="manhattan"),
        Case("covtype.fbin", (nanoflann(10), scipy(32)), 2, metric="chebyshev"),
        Case("places.fbin", (scipy(32), sklearn_tree(32)), 2, metric="haversine"),
        Case("box.fbin", (scipy(32),), 2, box=1),
        Case("codes.u8bin", (FAISS_BINARY,), 2, metric="hamming"),
        Case("la1.npz", (sklearn_brute(working_memory=16), SPARSE_TOP_N), 2, metric="cosine", tfidf=True),
        Case("wordlist.txt", (RAPIDFUZZ,), 2, metric="edit"),
        Case("blobs.fbin", (nanoflann(30), scipy(32)), 2, mean_degree=20),
        Case("zipf.npz", (SPARSE_TOP_N, sklearn_brute(working_memory=256)), 2, metric="cosine", tfidf=True),
    ],
}
