"""Calls from Python and C++, against the command line and against SciPy."""
