"""Telling the failures that may not happen on the student's own machine from those that would."""

import re
import sys
from collections.abc import Mapping

from numgrade.model.messages import printable
from numgrade.runtime.outcome import Failure

_LONGEST_CAUSE = 60
# By cause: the exception's class, and what its text holds.
_SIGNS = {
    "network": [
        ("URLError", ""),
        ("gaierror", ""),
        ("ConnectionError", ""),
        ("OSError", "urlopen|https?://"),
    ],
    "missing file": [("FileNotFoundError", r"^\[Errno|not found\.$"), ("OSError", "non-existent directory")],
    "refused by the sandbox": [
        ("PermissionError", r"^\[Errno"),
        ("NotImplementedError", "semaphore"),
        ("OperationalError", "permission denied"),
    ],
    # What numpy, pandas and scikit-learn have removed, and what Python has gained since 3.11.
    "library version": [
        (
            "AttributeError",
            r"was removed in|deprecated alias|'numpy' has no attribute '(trapz|in1d|row_stack)'",
        ),
        ("AttributeError", r"'(DataFrame|Series)' object has no attribute '(append|applymap|iteritems)'"),
        (
            "AttributeError",
            r"'(math|itertools|statistics|copy)' has no attribute '(sumprod|fma|batched|kde|replace)'",
        ),
        ("ImportError", r"name '(sumprod|fma|batched|override|trapz|cumtrapz|simps)'|has been removed"),
        (
            "TypeError",
            r"unexpected keyword argument '(squared|sparse|normalize|multi_class|delim_whitespace)'",
        ),
        ("TypeError", r"fillna\(\) got an unexpected keyword argument 'method'"),
    ],
}
_LACKING = re.compile(r"No module named '(\w+)'|optional dependency '([\w-]+)'|`Import ([\w-]+)` failed")


def cause_of(failure: Failure, undefined: Mapping[str, str]) -> str:
    """A few words for a cause that may be ours, or "". `undefined` maps names to the cause that left them unset."""
    if failure.cause:  # The child has named one, and may be running anybody's code.
        return " ".join(printable(failure.cause).split())[:_LONGEST_CAUSE]
    if failure.kind == "crashed":
        # Its system libraries, Accelerate among them, are not safe to use after a fork.
        return "crash on macOS" if sys.platform == "darwin" and not failure.text.startswith("exit") else ""
    if failure.kind == "limit":
        return "idle on macOS" if failure.limit == "idle" else ""
    if "ImportError" in failure.types and (lacking := _LACKING.search(failure.text)):
        return f"import {lacking[lacking.lastindex or 0]}"
    for cause, signs in _SIGNS.items():
        if any(kind in failure.types and re.search(text, failure.text) for kind, text in signs):
            return cause
    if failure.kind == "absent" or {"NameError", "ImportError", "AttributeError"} & set(failure.types):
        names = re.findall(r"(?:name|attribute) '(\w+)'", failure.text) or [failure.text]
        return undefined.get(names[0]) or (
            "" if "AttributeError" in failure.types else undefined.get("*", "")
        )
    return ""
