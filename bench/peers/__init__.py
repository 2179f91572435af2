"""One adapter for each peer.

A Python adapter has `build(points, job)`, which returns the search as a function of no arguments. If it sets
WARM_UP_ROWS, it first runs untimed on that many rows, to compile its code or start its thread pools.
"""
