"""Grading through nbgrader: its stock commands, with our sandbox in place of a kernel."""
