"""A callable argument that can be printed, so that a failing call can still be pasted."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Formula:
    """`Formula("lambda lam: np.log(lam) ** 2")` is called like that lambda and shown as its source."""

    source: str

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return _compiled(self.source)(*args, **kwargs)

    def __repr__(self) -> str:
        return self.source


@cache
def _compiled(source: str) -> Any:
    return eval(source, {"np": np})
