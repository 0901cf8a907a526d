"""What grading found, and the folder that keeps it."""
