"""The student's self-check. It runs on their machine, in their own process, from `selfcheck.zip`."""
