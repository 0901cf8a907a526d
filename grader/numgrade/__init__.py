"""An autograder that judges how a numerical answer was computed.

Authors of checks import from `numgrade.checks`, `numgrade.probes` and `numgrade.strategies`.
"""

__version__ = "0.3.0"
