"""`numgrade leaks` on whole programs, against running each of them once with Python."""

import json
import statistics
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import measure, row
from sklearn.ensemble import GradientBoostingRegressor

_HEAD = """import matplotlib.pyplot as plt, numpy as np, pandas as pd
from sklearn import ensemble, linear_model, metrics, model_selection, neighbors, pipeline, preprocessing
table = pd.read_csv("{table}.csv")
print(table.describe())
table.hist()
plt.savefig("columns.png")
X, y = table.drop(columns="y"), table["y"]
"""
_SPLIT = "A, B, a, b = model_selection.train_test_split(X, y)\n"
_SCORE = "print(metrics.mean_squared_error(b, {}.fit(A, a).predict(B)))\n"
_SCALE = "X = preprocessing.StandardScaler().fit_transform(X)\n"
_PIPELINE = "pipeline.make_pipeline(preprocessing.StandardScaler(), linear_model.Ridge())"
# With the status that each should get.
_STUDIES = [
    ("none-found", _SPLIT + _SCORE.format("ensemble.RandomForestRegressor()")),
    ("none-found", f"print(model_selection.cross_val_score({_PIPELINE}, X, y))"),
    (
        "none-found",
        _SPLIT
        + _SCORE.format(f"model_selection.GridSearchCV({_PIPELINE}, {{'ridge__alpha': range(1, 20)}})"),
    ),
    ("leak", _SCALE + _SPLIT + _SCORE.format("neighbors.KNeighborsRegressor()")),
    (
        "leak",
        _SPLIT
        + "errors = [np.mean((b - neighbors.KNeighborsRegressor(k).fit(A, a).predict(B)) ** 2) for k in range(1, 30)]\n"
        + _SCORE.format("neighbors.KNeighborsRegressor(1 + np.argmin(errors))"),
    ),
]


def leaks_in_notebooks(root: Path) -> None:
    """In CPU seconds of the whole command, with its start and its sandbox."""
    small = _write_table(root / "small.csv", 1000)
    _write_table(root / "large.csv", 100_000)
    costs = [(_examined(root, "small", code, status), _plain(root)) for status, code in _STUDIES]
    ratios = sorted(ours / plain for ours, plain in costs)
    ours, plain = map(statistics.median, zip(*costs))
    measured = f"{ours:.1f} s against {plain:.1f} s; at most {ratios[-1]:.1f}×"
    row("the median of five notebooks, on 1,000 rows", measured, f"{statistics.median(ratios):.1f}×")

    for status, code in [("none-found", _SPLIT), ("leak", _SCALE + _SPLIT)]:
        ours, plain = (
            _examined(root, "large", code + _SCORE.format("linear_model.Ridge(100)"), status),
            _plain(root),
        )
        row(f"100,000 rows: {status}", f"{ours:.1f} s against {plain:.1f} s", f"{ours / plain:.1f}×")

    began = time.process_time()
    GradientBoostingRegressor(n_estimators=500, learning_rate=1e-4).fit(small[:750, 1:], small[:750, 0])
    rounds = round(500 * 60 / (time.process_time() - began))
    model = f"ensemble.GradientBoostingRegressor(n_estimators={rounds}, learning_rate=1e-4)"
    ours = _examined(root, "small", _SPLIT + _SCORE.format(model), "none-found")
    row("a model that trains for a minute: none-found", f"{ours:.0f} s", f"{ours / 60:.1f}×")


def _write_table(path: Path, rows: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 8)) * rng.uniform(1, 20, 8)
    table = np.c_[X @ rng.normal(size=8) + rng.normal(0, 10, rows), X].round(3)
    pd.DataFrame(table, columns=["y", *"abcdefgh"]).to_csv(path, index=False)
    return table


def _examined(root: Path, table: str, code: str, status: str) -> float:
    (root / "study.py").write_text(_HEAD.format(table=table) + code, encoding="utf-8")
    cost = measure("numgrade", "leaks", "study.py", "--json", "found.json", cwd=root)
    (result,) = json.loads((root / "found.json").read_text(encoding="utf-8"))["results"]
    if result["status"] != status:
        sys.exit(f"{result} for this study, which is {status}:\n{code}")
    return cost.cpu_seconds


def _plain(root: Path) -> float:
    return measure(sys.executable, "study.py", cwd=root).cpu_seconds
