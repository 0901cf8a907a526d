"""Learning management systems: one file holds all that we know of one system, in and out."""
