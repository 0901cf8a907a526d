"""The files that people read, assembled from the stored results."""
