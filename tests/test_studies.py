"""Leaks in whole programs, in a check and by `numgrade leaks`. In each sample, `# !` ends the line to mark."""

import json
import zipfile
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from numgrade import probes
from numgrade.checks.plan import Check, Plan
from numgrade.grading.unit import grade_work
from numgrade.model.limits import Limits
from numgrade.model.work import Interface, Work
from numgrade.render.pictures import svg

HEAD = """\
import numpy as np, pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import accuracy_score, mean_squared_error as mse, median_absolute_error
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
table = pd.read_csv("farm.csv")
X, y, kind = table[["rain", "sun", "soil"]], table["crop"], table["grade"]
"""
SPLIT = "A, B, a, b = train_test_split(X, y)\n"
CLASSES = "A, B, a, b = train_test_split(X, kind, stratify=kind)\n"
SCORE = "error = mse(b, Ridge(9).fit(A, a).predict(B))\n"
FOLDS = """\
X, y, out = np.asarray(X), np.asarray(y), np.zeros(len(y))
for test in np.array_split(np.random.default_rng().permutation(len(y)), 4):
    A, a = np.delete(X, test, axis=0), np.delete(y, test)
    out[test] = X[test] @ np.linalg.solve(A.T @ A + 9 * np.eye(3), A.T @ a)
error = np.mean((out - y) ** 2)
"""
LATER = "X = X.assign(last=last).fillna(0)\nA, B, a, b = X[:90], X[90:], y[:90], y[90:]\n" + SCORE

FAIR = {
    "unseeded, then refitted": SPLIT + SCORE + "Ridge().fit(X, y)",
    "explored, and a trial": "print(table.describe())\ntrial = mse(y, Ridge().fit(X, y).predict(X))\n"
    + SPLIT
    + SCORE,
    "a validation part chooses": SPLIT
    + "A, V, a, v = train_test_split(A, a)\n"
    + "lam = min([0.1, 10, 1e4], key=lambda lam: mse(v, Ridge(lam).fit(A, a).predict(V)))\n"
    + "error = round(median_absolute_error(b, Ridge(lam).fit(A, a).predict(B)), 1)",
    "scaled before least squares": "X = (X - X.mean()) / X.std()\n"
    + SPLIT
    + "error = b.sub(LinearRegression().fit(A, a).predict(B)).abs().mean()",
    "scaled targets": SPLIT + "a, b = (a - a.mean()) / a.std(), (b - a.mean()) / a.std()\n" + SCORE,
    "filtered by the target": "X, y = X[y < 40], y[y < 40]\n" + SPLIT + SCORE,
    "folds by hand": FOLDS,
    "the mean": SPLIT + "error = np.mean((b - a.mean()) ** 2)",
    "a series that nobody declared": "last = y.shift(1)\n" + LATER,
    "nested": "search = GridSearchCV(Ridge(), {'alpha': [1, 1e3]}, cv=2)\n"
    + "error = 1 - cross_val_score(search, X, y, cv=2).mean()",
}
LEAKY = {
    "scaled first": ("Preprocessing", "X = StandardScaler().fit_transform(X)  # !\n" + SPLIT + SCORE),
    "scaled by itself": ("Preprocessing", SPLIT + "A = A / A.std()\nB = B / B.std()  # !\n" + SCORE),
    "scaled before folds by hand": ("Preprocessing", "X = X / X.std()  # !\n" + FOLDS),
    "the target in a feature": ("Preprocessing", "X = X.assign(share=y / 7)  # !\n" + SPLIT + SCORE),
    "the best of several": (
        "Selection",
        SPLIT
        + "errors = [mse(b, Ridge(lam).fit(A, a).predict(B)) for lam in (1, 99)]\nerror = min(errors)  # !",
    ),
    "searched on all rows": (
        "Selection",
        "lam = GridSearchCV(Ridge(), {'alpha': [1, 1e4]}).fit(X, y).best_params_['alpha']  # !\n"
        + SPLIT
        + "error = mse(b, Ridge(lam).fit(A, a).predict(B))",
    ),
    "a training error": ("Overlap", "model = Ridge().fit(X, y)  # !\nerror = mse(y, model.predict(X))"),
    "copied before the split": (
        "Overlap",
        "X, y = pd.concat([X, X[:60]]), pd.concat([y, y[:60]])\n" + SPLIT.replace("\n", "  # !\n") + SCORE,
    ),
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("files")
    table = pd.DataFrame(
        rng.normal([50, 8, 3], [12, 2, 1], (120, 3)).round(2), columns=["rain", "sun", "soil"]
    )
    table["crop"] = (table @ [0.4, 1, 2] + rng.normal(0, 2, 120)).round(2)
    table["grade"] = np.where(table["crop"] + rng.normal(0, 3, 120) > 34, "good", "poor")
    table["day"] = pd.date_range("2024-01-01", periods=120)
    table.to_csv(folder / "farm.csv", index=False)
    return folder


@pytest.fixture
def grade(files, shared_sandbox):
    def grade(code, target="crop", time=None, seconds=120):
        def check(submission):
            probes.assert_held_out(submission, "error", table="farm.csv", target=target, time=time)

        checks = (Check("held_out", "Held out", check, ({"submission": None},), 1),)
        plan = Plan(
            "study",
            Interface({}, variables=("error",)),
            limits=Limits(total_cpu_seconds=seconds),
            checks=checks,
            files=files,
        )
        return grade_work(plan, Work.from_source("study.py", HEAD + code), shared_sandbox)

    return grade


def assert_leak(graded, kind):
    (finding,) = graded.findings
    assert (graded.score, finding.code) == (0, "leak")
    assert str(finding.message).startswith(kind) and finding.hint
    assert finding.place.text.endswith("# !")
    return finding


@pytest.mark.parametrize("name", FAIR)
def test_a_fair_study_passes(grade, name):
    assert grade(FAIR[name]).score == 1


@pytest.mark.parametrize("name", LEAKY)
def test_a_leak_has_its_kind_and_its_line(grade, name):
    assert_leak(grade(LEAKY[name][1]), LEAKY[name][0])


def test_classes(grade):
    pooled = "error = 1 - accuracy_score(kind, cross_val_predict(KNeighborsClassifier(), X, kind, cv=3))"
    assert grade(pooled, "grade").score == 1
    assert_leak(grade("X = X / X.max()  # !\n" + pooled, "grade"), "Preprocessing")
    forest = CLASSES + "error = np.mean(RandomForestClassifier(5).fit(A, a).predict(B) != b)"
    assert grade(forest, "grade").score == 1


def test_a_series(grade):
    assert grade("last = y.shift(1).rolling(3).mean()\n" + LATER, time="day").score == 1
    assert_leak(grade("last = y.rolling(3).mean()  # !\n" + LATER, time="day"), "Leak from the future")
    assert_leak(grade(SPLIT.replace("\n", "  # !\n") + SCORE, time="day"), "Leak from the future")


def test_the_picture_has_the_rows_that_were_changed_and_those_that_moved(grade):
    finding = assert_leak(grade("X = X / X.std()  # !\nlast = 0\n" + LATER), "Preprocessing")
    assert finding.picture.data["changed"] == list(range(105, 120))
    assert finding.picture.data["moved"] == list(range(90, 105))
    assert "rows 105–119 moved the predictions for rows 90–104" in str(finding.picture.caption)
    assert "its prediction moved" in "".join(ElementTree.fromstring(svg(finding.picture, {})).itertext())


def test_a_number_that_is_typed_in_fails(grade):
    graded = grade(SPLIT + SCORE + "error = 4.1")
    assert (graded.score, graded.findings[0].code) == (0, "wrong-result")


@pytest.mark.parametrize(
    ("code", "seconds", "words"),
    [
        ("error = table.eval('(crop - rain) ** 2').mean()", 120, "No place was found"),
        (
            "import os\n" + SPLIT + "a = a + os.urandom(4)[0] + os.urandom(1)[0] / 300\n" + SCORE,
            120,
            "Run twice",
        ),
        (SPLIT + "a = a + 0 * sum(range(10**7))\n" + SCORE, 2, "more time"),
    ],
)
def test_where_no_experiment_can_tell_the_mark_is_open(grade, code, seconds, words):
    graded = grade(code, seconds=seconds)
    assert (graded.score, graded.findings) == (None, ())
    assert words in str(graded.reason)


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells], "nbformat": 4})


def test_the_command_on_a_download(run_numgrade, files, tmp_path):
    trial = "X = StandardScaler().fit_transform(X)\n" + SPLIT + SCORE
    iris = "from sklearn.datasets import load_iris\nX, kind = load_iris(return_X_y=True)\n"
    iris += "A, B, a, b = train_test_split(X, pd.get_dummies(kind))\n"  # A model with several outputs.
    studies = {
        "ada/project.ipynb": notebook(
            "%matplotlib inline\nimport plotnine as p9\nreturn", HEAD, "p9.ggplot(table)\n" + trial
        ),
        "bo/redone.py": HEAD + trial + HEAD.replace("farm.csv", "/content/farm.csv") + SPLIT + SCORE,
        "cy/iris.py": HEAD
        + iris
        + "model = DecisionTreeClassifier().fit(A, a)\nmodel.score(A, a), model.score(B, b)",
        "cz/best.py": HEAD
        + SPLIT
        + SCORE
        + "GridSearchCV(Ridge(), {'alpha': [1, 9]}, cv=2).fit(X, y).best_score_",
        "di/<b>cut.ipynb": '{"cells": [',
    }
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        for name, text in studies.items():
            archive.writestr(name, text)
    options = "--data", files, "--json", "found.json", "--html", "found.html", "--jobs", 1
    run = run_numgrade("leaks", "class.zip", *options, cwd=tmp_path)
    assert run.returncode == 1 and "With a leak: 2. No leak found: 2. Cannot tell: 1." in run.stdout
    results = json.loads((tmp_path / "found.json").read_text(encoding="utf-8"))["results"]
    assert [result["status"] for result in results] == [
        "leak",
        "none-found",
        "none-found",
        "leak",
        "unjudged",
    ]
    assert [(f["code"], f["cell"], f["line"]) for f in results[0]["findings"]] == [("leak", 3, 2)]
    page = (tmp_path / "found.html").read_text(encoding="utf-8")
    assert "<svg" in page and "&lt;b&gt;cut" in page and "<b>cut" not in page


def test_the_command_finds_the_data_and_the_times_beside_one_file(run_numgrade, files, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "farm.csv").write_bytes((files / "farm.csv").read_bytes())
    code = "import numpy as np\ny = np.loadtxt('data/farm.csv', delimiter=',', skiprows=1, usecols=3)\n"
    (tmp_path / "study.py").write_text(code + "error = np.abs(y[90:] - y[89:-1]).mean()", encoding="utf-8")
    run = run_numgrade("leaks", "study.py", "--report", "error", "--time", "day", cwd=tmp_path)
    assert (run.returncode, run.stdout.splitlines()[0]) == (0, "study.py: no leak found")
    assert "does not exist" in run_numgrade("leaks", "other.py", cwd=tmp_path).stderr
