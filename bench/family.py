"""The family suite: the classical trees against other libraries' trees of the same kind."""

from bench.cases import Case, Peer, mlpack


def _boost(rules: str, capacity: int) -> Peer:
    return Peer(f"boost{capacity}", "boost_rtree", {"rules": rules, "capacity": capacity})


def _case(name: str, index: str, *peers: Peer) -> Case:
    # Both peers use one core.
    return Case(f"{name}.fbin", peers, 2, index=index, cores=(1,))


FAMILY = [
    _case("box", "r", _boost("quadratic", 32), _boost("quadratic", 64)),
    _case("box", "rstar", _boost("rstar", 16)),
    _case("box", "quad", mlpack(tree_type="oct", leaf_size=20)),
    _case("letter", "r", mlpack(tree_type="r", leaf_size=20)),
    _case("letter", "rstar", mlpack(tree_type="r-star", leaf_size=20)),
    _case("letter", "rplus", mlpack(tree_type="r-plus", leaf_size=20, algorithm="single_tree")),
    _case("letter", "x", mlpack(tree_type="x", leaf_size=20)),
]
