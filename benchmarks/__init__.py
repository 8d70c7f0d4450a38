"""Measurements beside peers. `make bench` runs them all and rewrites the tables in docs/benchmarks.md."""
