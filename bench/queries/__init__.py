"""Benchmarks of outside queries and of saved indexes."""
