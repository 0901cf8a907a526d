"""From verdicts and decisions to marks, each settled or open. Nothing here writes a page or runs code."""
