"""Experiments on a study: a whole program that reads a table, fits a model and reports an error.

One run:      `runs` makes it, and `running` is its state. `own_code` follows the student's expressions, and
              `listener` the hooks in `libraries`. `loads` changes the table, and `meetings` is what is left.
Many runs:    `scores` finds where truth and prediction meet, `rigging` replaces predictions, and `reported` picks the
              scores that count. `experiments` looks for a leak in them by `trials`, and `lines` for its line.
All together: `held_out`, the watch that a probe sends.
"""
