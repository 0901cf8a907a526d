"""What a file of checks imports: its points, its own findings, and the types of its fixtures."""

from numgrade.checks.api import fail, following, passes, points
from numgrade.checks.functions import Case, Function, Submission
from numgrade.model.messages import say

__all__ = ["Case", "Function", "Submission", "fail", "following", "passes", "points", "say"]
