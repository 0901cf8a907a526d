"""Experiments on a study: a whole program that reads a table, fits a model and reports an error.

`tables` changes its data, `libraries` hooks into scikit-learn, and `runs` runs it again. `scores` finds where truth
and prediction meet, `rigging` replaces predictions, and `reports` picks the scores that count. `experiments` looks
for a leak in them by `trials`, `lines` looks for its line, and `watch` puts all this together.
"""
