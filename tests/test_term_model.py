"""Random terms on the real commands, against a model that knows the true story.

After every step, each exported cell is the model's value, or is left open and the command says so.
"""

import contextlib
import csv
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tiny_course import (  # noqa: F401
    HALF,
    HALVE,
    PDF,
    RIGHT,
    WRONG,
    course,
    download,
    killed_at,
    numgrade,
    warm,
    write_double,
    write_exercise,
)

NAMES = {1: "Ada Byron", 2: "Bo Li", 3: "Wei Li", 4: "Wei Li"}
TEAMS = {1: "Red", 2: "Red", 3: "Blue", 4: "Blue"}
TEAM_IDS = {"Red": 3, "Blue": 1}  # Each is also a stranger's number.
DUE = 4  # March. Each hand-in takes a day.
SYSTEMS = ("canvas", "moodle", "blackboard", "brightspace", "gradescope", "folders")
EXERCISES = ("double", "halve")

students = st.sampled_from(list(NAMES))
kills = st.none() | st.integers(0, 25)


@dataclass(frozen=True)
class Work:
    uploader: int
    day: int
    exercise: str
    text: str

    def file(self):
        return f"{self.exercise}.{'pdf' if self.text == PDF else 'py'}", f"{self.text}\n# {self.day}\n"

    def points(self, negative):
        return {RIGHT: 6 + negative, HALF: 6, WRONG: 0, HALVE: 10, PDF: None}[self.text]


def path_in(lms, work, team):
    n, name, (file, _) = work.uploader, NAMES[work.uploader], work.file()
    attachment = 100 * work.day + 10 * n + EXERCISES.index(work.exercise)
    return {
        "canvas": f"{(team or name).replace(' ', '').lower()}{'_LATE' * (work.day > DUE)}_{n}_{attachment}_{file}",
        "moodle": f"{team or name}_{TEAM_IDS.get(team, n)}_assignsubmission_file/{file}",
        "blackboard": f"HW_s{n}_attempt_2026-03-{work.day:02}-09-30-00_{file}",
        "brightspace": f"{n}-9 - {name} N0000{n} - March {work.day}, 2026 930 AM/{file}",
        "gradescope": f"submission_{n}_{work.day}/{file}",
        "folders": f"s{n}/{file}",
    }[lms]


def save(name, rows):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


class Term(RuleBasedStateMachine):
    def __init__(self, lms, in_groups, counts):
        super().__init__()
        self.lms, self.in_groups, self.counts = lms, in_groups, counts
        self.stack = contextlib.ExitStack()
        self.stack.enter_context(contextlib.chdir(self.stack.enter_context(tempfile.TemporaryDirectory())))
        self.day, self.works, self.downloads = 0, [], []
        self.seen = set()  # The works in the downloads that have been graded.
        self.negative, self.once, self.daily, self.zero_absent, self.has_roster = 4, 0, 0, False, False
        self.rulings, self.extensions = {}, {}
        write_double()
        write_exercise("halve", HALVE, value=(10, 3.0))

    def teardown(self):
        self.stack.close()

    # The model.

    def team(self, student):
        return TEAMS[student] if self.in_groups else ""

    def name(self, student):
        return {"canvas": "", "moodle": "", "brightspace": "N0000"}.get(self.lms, "s") + str(student)

    def theirs(self, student, works):
        return [
            w for w in works if w.uploader == student or self.team(w.uploader) == self.team(student) != ""
        ]

    def latest(self, student, exercise):
        on_it = [work for work in self.theirs(student, self.seen) if work.exercise == exercise]
        return max(on_it, key=lambda work: work.day, default=None)

    def last_day(self, student):
        return max((work.day for work in self.theirs(student, self.seen)), default=0)

    def maximum(self, exercise):
        return 6 + self.negative if exercise == "double" else 10

    def days_late(self, student, work):
        day = (
            self.last_day(student) if self.lms == "moodle" else work.day
        )  # Moodle has one time for all files.
        return max(0, day - max(DUE, self.extensions.get(student, 0)))

    def mark(self, student, exercise):
        """None where only a person can say."""
        work, most = self.latest(student, exercise), self.maximum(exercise)
        score = (
            work.points(self.negative) if work else 0 if self.last_day(student) or self.zero_absent else None
        )
        if (student, exercise) in self.rulings:
            given, about, out_of = self.rulings[student, exercise]
            score = given if about == work and (given in ("EX", 0) or out_of == most) else None
        if score in (None, "EX") or not work or not (days := self.days_late(student, work)):
            return score
        return max(0, score - most * (self.once + days * self.daily) / 100)

    def cell(self, student):
        marks = {name: mark for name in EXERCISES if (mark := self.mark(student, name)) != "EX"}
        if None in marks.values() or not marks:
            return "" if marks or self.lms == "moodle" else "EX"
        return f"{100 * sum(marks.values()) / sum(map(self.maximum, marks)):.2f}"

    # The LMS.

    def write_gradebook(self):
        if self.lms != "moodle":
            head = [
                ["Student", "ID", "SIS User ID", "SIS Login ID", "HW (5)"],
                ["Points Possible", "", "", "", 100],
            ]
            return save("book.csv", head + [[name, n, f"N0000{n}", f"s{n}", ""] for n, name in NAMES.items()])
        rows = [
            ["Identifier", "Full name", "Status", "Group", "Grade", "Maximum grade", "Grade can be changed"]
        ]
        for n, name in NAMES.items():
            late = f" - {days - 1} days 9 hours late" if (days := self.last_day(n) - DUE) > 0 else ""
            status = f"Submitted for grading{late}" if self.last_day(n) else "No submission"
            rows.append([f"Participant {n}", name, status, self.team(n), "", 100, "Yes"])
        return save("book.csv", rows)

    def current(self):
        """What a download holds now."""
        works = set(self.works)
        for work in self.works:
            later = [other for other in self.theirs(work.uploader, self.works) if other.day > work.day]
            if self.lms in ("moodle", "folders"):  # A file stays until it is replaced.
                later = [other for other in later if other.exercise == work.exercise]
            if later and self.lms not in ("blackboard", "brightspace"):  # These two give every attempt.
                works.remove(work)
        return works

    def take_download(self):
        works = self.current()
        files = {path_in(self.lms, work, self.team(work.uploader)): work.file()[1] for work in works}
        if self.lms == "gradescope":
            files["submission_metadata.yml"] = "".join(
                f"submission_{n}_{day}:\n  :submitters:\n  - :name: {NAMES[n]}\n    :email: s{n}\n"
                f"  :created_at: 2026-03-{day + 1:02} 01:30:00.000000000 Z\n"  # The evening before, in New York.
                for n, day in sorted({(work.uploader, work.day) for work in works})
            )
        download(name := f"d{len(self.downloads)}.zip", dict(sorted(files.items())))
        self.downloads.append((name, works))

    # The commands.

    def run(self, line, kill, then):
        """A command that is killed has had all of its effect or none, and can be run again."""
        before = {student: self.cell(student) for student in NAMES}
        if kill is not None and self.seen:
            with killed_at(kill):
                numgrade(line)
            then()
            self.check(before)
        numgrade(line)
        then()

    def check(self, before=None):
        self.write_gradebook()
        Path("filled.csv").unlink(missing_ok=True)
        run = numgrade("export out book.csv --to filled.csv")
        rows = (
            list(csv.reader(Path("filled.csv").read_text("utf-8").splitlines()))
            if Path("filled.csv").exists()
            else []
        )
        for student, cell in zip(NAMES, [row[4] for row in rows[-len(NAMES) :]] or [""] * len(NAMES)):
            right = {self.cell(student), (before or {}).get(student, self.cell(student))}
            assert cell in {"", *right}, run.stdout
            assert cell or "" in right or run.exit_code == 1, run.stdout
            self.counts["filled" if cell else "open"] += bool(self.cell(student))

    @invariant()
    def every_cell_is_right_or_open(self):
        if self.seen:
            self.check()

    @initialize(texts=st.permutations([RIGHT, HALF, WRONG]), in_order=st.booleans())
    def begin(self, texts, in_order):
        for student, text in zip((1, 3, 4), texts):
            self.hand_in(student, text, True)
        self.take_download()
        self.grade(*self.downloads[0])
        numgrade(f"assignment out --due 2026-03-{DUE:02} --zone America/New_York")
        numgrade("adjust out --accept 'Canvas deducts nothing'")
        self.resubmit_twice(1, texts, in_order, None)

    def hand_in(self, student, double, halve):
        self.day += 1
        texts = {"double": double, "halve": halve and HALVE}
        self.works += [Work(student, self.day, name, text) for name, text in texts.items() if text]

    def grade(self, name, works, kill=None):
        line = f"grade {name} --out out --course course -e double -e halve --jobs 1 --seed 1"
        self.run(line, kill, lambda: self.seen.update(works))

    @rule(
        student=students, texts=st.permutations([RIGHT, HALF, PDF, None]), in_order=st.booleans(), kill=kills
    )
    def resubmit_twice(self, student, texts, in_order, kill):
        for text in texts[:2]:
            self.hand_in(student, text, not text)
            self.take_download()
        for each in self.downloads[-2:][:: 1 if in_order else -1]:
            self.grade(*each, kill)
            self.check()

    @rule(position=st.integers(0, 9))
    def grade_a_download_again(self, position):
        self.grade(*self.downloads[position % len(self.downloads)])

    @rule(negative=st.sampled_from([9, 4]), kill=kills)
    def change_the_course(self, negative, kill):
        write_double(negative)
        self.run("regrade out --jobs 1", kill, lambda: setattr(self, "negative", negative))

    @rule(once=st.sampled_from([10, 0]), daily=st.sampled_from([0, 0, 5]), kill=kills)
    def set_the_penalty(self, once, daily, kill):
        line = f"assignment out --late-penalty {once} --daily-penalty {daily}"
        self.run(line, kill, lambda: vars(self).update(once=once, daily=daily))

    @precondition(lambda self: self.lms in ("canvas", "folders") and not self.in_groups)
    @rule(student=students)
    def say_how_late(self, student):
        for exercise in EXERCISES:
            if work := self.latest(student, exercise):
                days = self.days_late(student, work)
                numgrade(f"adjust out {self.name(student)} -e {exercise} --days-late {days} --reason x")

    @rule(zero_absent=st.booleans(), with_groups=st.booleans())
    def store_the_roster(self, zero_absent, with_groups):
        self.write_gradebook()
        line = f"assignment out --roster book.csv --{'zero' if zero_absent else 'blank'}-absent"
        if self.in_groups and self.lms == "canvas" and (with_groups or self.has_roster):
            save(
                "groups.csv",
                [["name", "canvas_user_id", "group_name"], *([NAMES[n], n, TEAMS[n]] for n in NAMES)],
            )
            line += " --roster groups.csv"
        numgrade(line)
        self.zero_absent = zero_absent
        self.has_roster = "groups.csv" in line or not (self.in_groups and self.lms == "canvas")

    @precondition(lambda self: self.has_roster or not self.in_groups)
    @rule(
        student=students,
        exercise=st.sampled_from(EXERCISES),
        given=st.sampled_from([7, 0, "EX", "extension"]),
        way=st.sampled_from(["command", "table", "editor"]),
        kill=kills,
        is_last_word=st.booleans(),
    )
    def decide(self, student, exercise, given, way, kill, is_last_word):
        if self.last_day(student) or self.has_roster:
            self.enter(student, exercise, given, way, kill)
        if not is_last_word:
            self.check()
            self.hand_in(student, RIGHT, True)
            self.take_download()
            self.grade(*self.downloads[-1])

    def enter(self, student, exercise, given, way, kill):
        who = self.name(student)
        key, value = {"EX": ("excused", "true"), "extension": ("extension", "2026-03-06")}.get(
            given, ("score", given)
        )
        on = "" if key == "extension" else exercise

        def then():
            if key == "extension":
                self.extensions[student] = 6
            else:
                self.rulings[student, exercise] = (
                    given,
                    self.latest(student, exercise),
                    self.maximum(exercise),
                )

        if way == "command":
            option = "--excuse" if key == "excused" else f"--{key} {value}"
            return self.run(f"adjust out {who} -e '{on}' {option} --reason x", kill, then)
        if way == "table":
            save("table.csv", [["student", "exercise", key, "reason"], [who, on, value, "x"]])
            return self.run("adjust out --from table.csv", kill, then)
        with Path("out/decisions.toml").open("a", encoding="utf-8") as file:
            file.write(f'\n[[decision]]\nstudent = "{who}"\nexercise = "{on}"\n{key} = {value}\n')
        return then()


@pytest.mark.parametrize(
    ("lms", "in_groups"), [*((lms, False) for lms in SYSTEMS), ("canvas", True), ("moodle", True)]
)
def test_each_exported_cell_is_right_or_open(lms, in_groups):
    counts = Counter()
    terms = seed(f"{lms} {in_groups}")(lambda: Term(lms, in_groups, counts))
    quick = settings(
        max_examples=5,
        stateful_step_count=8,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(terms, settings=quick)
    assert counts["filled"] > counts["open"] / 3, "asking about everything is no answer"
