"""Watches that run beside the student's code, to see what it computes and to change that on request."""
