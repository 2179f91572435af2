"""Inputs and queries of every awkward shape, at every k, against the peers that could win on each."""

from bench.cases import FAISS, Case, Peer, nanoflann, scipy, sklearn_brute

PYKDTREE = Peer("pykdtree", "pykdtree_kd", {"leafsize": 24})
FEW = (nanoflann(20), PYKDTREE)
SOME = (nanoflann(20), FAISS)
MANY = (FAISS,)

_K10_ONLY = (10,)
_EVERY_K = (1, 10, 100, 1000)
_EUCLIDEAN = (
    ("thousand3", FEW, _K10_ONLY),
    ("thousand50", SOME, _K10_ONLY),
    ("pixels", FEW, (1, 10, 100)),
    ("cauchy3", FEW, (1, 10)),
    ("lattice2", FEW, (1, 10)),
    ("lattice6", FEW, _K10_ONLY),
    ("sorted3", FEW, (1, 10)),
    ("duplicates4", FEW, (10, 100)),
    ("dominant8", FEW, (1, 10)),
    ("uniform2", FEW, _EVERY_K),
    ("gaussian4", FEW, _EVERY_K),
    ("uniform8", FEW, _EVERY_K),
    ("plane", FEW, _K10_ONLY),
    ("cauchy12", SOME, _K10_ONLY),
    ("uniform16", SOME, (1, 10)),
    ("letter", SOME, _EVERY_K),
    ("pendigits", SOME, _K10_ONLY),
    ("poker-train", SOME, _K10_ONLY),
    ("spambase", SOME, _K10_ONLY),
    ("optdigits", SOME, _K10_ONLY),
    ("lognormal32", SOME, _K10_ONLY),
    ("manifold32", SOME, (1, 10)),
    ("patches5", SOME, (1, 10, 100)),
    ("dominant100", SOME, _K10_ONLY),
    ("manifold512", SOME, _K10_ONLY),
    ("duplicates64", MANY, _K10_ONLY),
    ("cauchy128", MANY, _K10_ONLY),
    ("outliers", MANY, _K10_ONLY),
    ("gaussian128", MANY, _EVERY_K),
    ("siftsmall", MANY, _EVERY_K),
    ("isolet", MANY, _EVERY_K),
    ("patches16", MANY, _K10_ONLY),
    ("manifold4096", MANY, _K10_ONLY),
    ("gaussian4096", MANY, _K10_ONLY),
)
_OTHER_METRICS = (
    ("sorted3", "manhattan", (nanoflann(20), scipy(32))),
    ("letter", "manhattan", (nanoflann(20), scipy(32))),
    ("letter", "chebyshev", (nanoflann(20), scipy(32))),
    ("siftsmall", "manhattan", (sklearn_brute(),)),
    ("patches5", "cosine", MANY),
    ("isolet", "cosine", MANY),
    ("isolet", "angle", MANY),
    ("gaussian128", "dot", MANY),
    ("siftsmall", "dot", MANY),
    ("gaussian4", "minkowski:p=3", (scipy(32),)),
    ("flags", "jaccard", (sklearn_brute(),)),
)
_ROWS_AND_QUERIES = (
    ("uniform2", "gaussian2", FEW),
    ("sorted3", "cauchy3", FEW),
    ("pixels", "colours", FEW),
    ("uniform16", "gaussian16", SOME),
    ("manifold32", "gaussian32", MANY),
    ("patches5", "noise75", MANY),
    ("uniform128", "gaussian128", MANY),
    ("gaussian128", "cauchy128", MANY),
    ("siftsmall", "gaussian128", MANY),
    ("words300", "noise300", MANY),
    ("mnist", "garments", MANY),
)

WIDE = [
    *(Case(f"{name}.fbin", peers, 2, k=k, margin=2) for name, peers, ks in _EUCLIDEAN for k in ks),
    *(Case(f"{name}.fbin", peers, 2, metric=metric, margin=2) for name, metric, peers in _OTHER_METRICS),
]
FOREIGN = [
    Case(f"{rows}.fbin", peers, 2, queries=f"{queries}.fbin", margin=2)
    for rows, queries, peers in _ROWS_AND_QUERIES
]
