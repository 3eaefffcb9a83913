"""Runs real solvers and MPI programs for the tests and benchmarks, under scripts/with-env."""
