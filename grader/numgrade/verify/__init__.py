"""Testing the checks themselves."""
