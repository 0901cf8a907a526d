"""Picks a wrong letter each time."""

FINDING = "wrong-result"


penalty_choice = "b"
jagged_choice = "b"
report_choice = "b"
