"""What students get: stubs, notebooks and handouts, rendered from a course."""
