"""Probes for leaks: of a function's outputs, of a CV error, and of a whole program."""
