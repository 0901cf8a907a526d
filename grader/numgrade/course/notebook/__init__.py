"""An exercise whose source is one notebook, written for nbgrader or for otter."""
