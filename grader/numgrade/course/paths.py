"""Where the package and the course that it carries are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]

# A wheel carries the course inside the package; in a checkout it lies beside `grader/`.
BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
