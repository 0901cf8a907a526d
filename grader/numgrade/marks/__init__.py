"""From verdicts and decisions to marks, and the pages and tables that show them."""
