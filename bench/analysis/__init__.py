"""Measurements of dim, sweep and label."""
