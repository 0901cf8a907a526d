"""Stops at a change of 10⁻⁵, which still leaves each coefficient within the 10⁻⁴ that is asked."""

TOLERANCE = 1e-5
