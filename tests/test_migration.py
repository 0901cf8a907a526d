"""Output folders that earlier releases wrote. They are never regenerated."""

import json
import re
import shutil
from pathlib import Path

import pytest

from numgrade.model.errors import UsageError
from tiny_course import (  # noqa: F401
    HALF,
    RIGHT,
    book,
    contents,
    course,
    download,
    grade,
    killed_at,
    numgrade,
    regrade,
    results,
    scores,
    warm,
    write_double,
)

STORED = Path(__file__).parent / "stored/format-1"
FORMAT_2 = STORED.with_name("format-2")


@pytest.mark.parametrize(
    "command", ["grade class --out out", "regrade out", "adjust out ada --excuse --reason x"]
)
def test_a_newer_format_is_refused_untouched(command):
    download("class", {"ada/double.py": RIGHT, "bo/double.py": RIGHT})
    download("out", {".numgrade/run.json": '{"format": 4, "version": "9", "seed": []}', ".x.draft": ""})
    before = contents("out")
    with pytest.raises(UsageError, match="newer numgrade"):
        numgrade(command)
    assert contents("out") == before


def test_format_1_opens_whole_wherever_its_migration_is_killed():
    table = (STORED / "grades.csv").read_bytes().splitlines()
    for step in (0, 7, 30, 35, 36, 37, 38, 39, 46, 1000):
        shutil.copytree(STORED, out := f"out{step}")
        with killed_at(step):
            numgrade(f"adjust {out}")
        assert "Changed" not in numgrade(f"adjust {out}").stdout
        assert Path(out, "grades.csv").read_bytes().splitlines() == table
    stored = [json.loads(file.read_bytes()) for file in STORED.glob(".numgrade/students/*/*")]
    assert {(r["student"], r["exercise"]): [f["code"] for f in r["findings"]] for r in results(out)} == {
        (r["student"], r["exercise"]): [f["code"] for f in r["grade"]["findings"]] for r in stored
    }
    assert "<svg" in Path(out, "feedback/leaky.html").read_text(encoding="utf-8")
    assert not [*Path(out).glob("*edited*"), *Path(out).glob(".numgrade/students")]


def test_a_grade_of_format_1_stands_with_its_id_until_the_work_comes_again():
    record = json.loads((STORED / ".numgrade/students/normal_equations/ridge_qr.json").read_bytes())
    record |= {"exercise": "double", "file": "double.py"}
    record["grade"]["score"] = 6
    download(
        "out",
        {
            f".numgrade/students/s{n}/double.json": json.dumps(
                record | {"student": f"li ({n})", "lms_id": str(n)}
            )
            for n in (1, 2, 3)
        },
    )
    numgrade("adjust out 3 --score 9 --reason Checked")
    write_double(more="order = 1")
    grade("a.zip", {"li_2_9002_double.py": RIGHT, "li_3_9003_double.py": HALF})
    regrade("--seed 3")
    assert scores() == {"li (1)": 6, "li (2)": 10, "li (3)": None}  # Her work may not be what was checked.
    assert [finding["code"] for finding in results()[0]["findings"]] == ["normal-equations"]


def marks_in(out):
    kept = "status", "score", "max_score", "checked_score", "late", "penalty", "written"
    return {
        r["student"]: ([r[key] for key in kept], [f["code"] for f in r["findings"]]) for r in results(out)
    }


def test_format_2_opens_with_the_same_marks_and_reports_those_that_a_new_rule_opens():
    """Only the dates of two zip files said which of hal's attempts is the later, and four came with no time."""
    stored = marks_in(FORMAT_2)
    for step in (0, 2, 4, 6, 1000):
        shutil.copytree(FORMAT_2, out := f"out{step}")
        with killed_at(step) as killed:
            said = numgrade(f"adjust {out}").stdout
        said = numgrade(f"adjust {out}").stdout if killed else said
        opened = re.findall(r"(\w+), double: from \d+ of 12 to no score", said)
        assert opened == ["hal", "ida", "jo", "kay"]
        assert marks_in(out) | {name: stored[name] for name in opened} == stored
    assert Path(out, "decisions.toml").read_bytes() == (FORMAT_2 / "decisions.toml").read_bytes()
    assert "It doubles." in Path(out, "answers.csv").read_text(encoding="utf-8")
    numgrade(f"assignment {out} --attempts last")
    numgrade(f"adjust {out} --accept 'no time is on time'")
    write_double(more='[written.why]\nquestion = "Why?"\npoints = 2\n')
    assert "0 unchanged" in regrade("--course course", out).stdout
    assert marks_in(out) == stored


def test_work_whose_upload_was_not_kept_is_no_zero_on_a_new_exercise_or_part():
    shutil.copytree(FORMAT_2, "out")
    write_double(
        more='[written.why]\nquestion = "Why?"\npoints = 2\n[written.how]\nquestion = "How?"\npoints = 1\n'
    )
    regrade("--course course -e double -e halve")
    assert scores()["kay"] is None and set(scores("halve").values()) == {None}
