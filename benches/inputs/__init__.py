"""Seeded generators of the inputs, which are the same on every run."""
