"""Builds the dataflow graph and solves it on demand, for any lattice and any dialects."""
