"""Benchmarks of batch jobs: balance, size, memory, checkpoints and scaling. See docs/clusters.md."""
