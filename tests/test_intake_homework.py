"""Finding classes, variables, data files and written answers."""

import json
from dataclasses import replace
from functools import partial

import pytest

from numgrade.course.model import load_course
from numgrade.course.stubs import notebook_text, readme_text, render_module
from numgrade.intake.downloads import open_class
from numgrade.intake.finding_work import find_work
from numgrade.lms import LAYOUTS
from numgrade.model.limits import MIB, Limits
from test_intake_layouts import write

STUB = """class Centrer:
    def __init__(self, scale=1.0):
        self.scale = scale

    def fit(self, X):
        raise NotImplementedError


total = ...
"""
SOLVED = STUB.replace("raise NotImplementedError", "return self").replace("...", "3")
ANSWER = "One outlier moves it without bound."
QUESTIONS = "".join(f'[written.{part}]\nquestion = "Say {part}."\npoints = 2\n' for part in ("why", "how"))


@pytest.fixture(scope="module")
def exercises(tmp_path_factory):
    files = {
        "reference/": "",
        "exercises/study/exercise.toml": 'title = "Study"\n' + QUESTIONS,
        "exercises/study/statement.en.md": "Centre the table, and then give its sum, as in\n\n    total = 1.5\n",
        "exercises/study/stub.py.j2": STUB,
        "exercises/study/public_checks.py": "",
        "exercises/study/files/study_data.csv": "1,2\n",
        "exercises/study/files/paper.pdf": "%PDF-",
        "exercises/study/files/tools.py": "",
        "exercises/quiz/exercise.toml": 'title = "Quiz"\n',
        "exercises/quiz/statement.en.md": "Choose.\n",
        "exercises/quiz/stub.py.j2": "choice = ...\n",
    }
    quiz, study = load_course(write(tmp_path_factory.mktemp("course"), files)).exercises()
    return replace(study, limits=Limits(file_mib=1)), quiz


@pytest.fixture
def find(tmp_path, exercises):
    def find(files):
        write(tmp_path, {f"ada/{name}": content for name, content in files.items()} | {"bo/": ""})
        with open_class(tmp_path, Limits(), ["study", "quiz"]) as (upload, _):
            return find_work(upload, exercises)

    return find


def test_classes_and_variables_are_found_beside_their_stubs(find):
    files = {"study.py": STUB, "mine.py": SOLVED, "quiz.py": "choice = ...", "b.py": "choice, x = 'b', 1"}
    found = find(files | {"trial.py": "total = 4"})
    assert {name: one.work.file for name, one in found.items() if one.work} == {
        "study": "mine.py",
        "quiz": "b.py",
    }


def test_a_variable_in_a_note_needs_attention(find):
    assert "notes.md" in str(find({"quiz.py": "choice = ...", "notes.md": "choice = 'b'"})["quiz"].unsure)


def test_the_courses_files_are_not_the_students(find):
    code = "import tools, mine\nopen('study_data.csv'), open('own.csv')\n" + SOLVED
    files = dict.fromkeys(
        ["tools.py", "mine.py", "study_data.csv", "own.csv", "unused.csv", "paper.pdf"], "1"
    )
    found = find({"study.py": code} | files)
    work = found["study"].work
    assert (work.data, work.modules, work.written, found.get("quiz")) == (
        {"own.csv": b"1"},
        {"mine.py": "1"},
        {},
        None,
    )


@pytest.mark.parametrize(
    ("reads", "uploaded", "placed"),
    [
        ("'data/a.csv'", "hw/data/a.csv", {"data/a.csv"}),
        ("Path('data') / name", "hw/data/a.csv", {"data/a.csv"}),
        ("f'{year}.npy'", "hw/2026.npy", {"2026.npy"}),
        ("'data/a.csv'", "a (1)-1.csv", {"data/a.csv"}),
        ("'../a.csv'", "a.csv", set()),
        ("'b.csv'", "hw/a.csv", set()),
    ],
)
def test_data_lie_where_the_code_looks(find, reads, uploaded, placed):
    assert set(find({"hw/study.py": f"open({reads})\n{SOLVED}", uploaded: "1"})["study"].work.data) == placed


def test_data_past_the_limit_matter_only_if_an_answer_needs_them(find):
    assert find({"study.py": SOLVED + "open('big.csv')", "big.csv": bytes(MIB + 1)})["study"].work.data == {}
    assert "big.csv" in str(find({"study.py": SOLVED + "total = open('big.csv')"})["study"].unsure)


@pytest.mark.parametrize("lang", ["en", "zh-Hans", "zh-Hant"])
@pytest.mark.parametrize(("name", "render"), [("study.py", render_module), ("study.ipynb", notebook_text)])
def test_an_untouched_handout_has_no_answer(find, exercises, name, render, lang):
    readme = readme_text(exercises[0], lang, "py" if name.endswith(".py") else "notebook")
    found = find({name: render(exercises[0], lang), "README.md": readme, "timestamp.txt": "2026-03-01"})
    assert (found["study"].work.written, found["study"].unsure) == ({}, None)


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        (f'why = "{ANSWER}"', ANSWER),
        ('why = ("a "\n  "b")\nwhy = ""', "a b"),
        (f"why = {ANSWER}", f"why = {ANSWER}"),
        ('why = ""  # outliers', "# outliers"),
        ('why = ""\n# outliers', "# outliers"),
        ('why = ""\n"""outliers"""', '"""outliers"""'),
        (f"x = 1\n\n# {ANSWER}\n\nx = 2", f"# {ANSWER}"),
        ("x = 1\n\n# Five words about the next line.\nx = 2", "# Five words about the next line."),
        ('why = ""\nWhy = "No"', 'Why = "No"'),
        ('why = ""\nprint("outliers")', 'print("outliers")'),
        ('if __name__ == "__main__":\n    why = "No"', 'if __name__ == "__main__":\n    why = "No"'),
        (f"x = 1  # {ANSWER}", f"x = 1  # {ANSWER}"),
        ("def f():\n    pass  # Because of outliers", "def f():\n    pass  # Because of outliers"),
        (f"def f():\n    pass  # {ANSWER}", None),
        ('file = "data.csv"\nprint(file)', None),
        ("x = 1\n# Answer: outliers\nx = 2", "# Answer: outliers"),
        ("why = ...\nx = 1\n# a trial\nx = 2", None),
        ('why = "  "', None),
    ],
)
def test_an_answer_in_a_script(find, exercises, typed, answer):
    script = render_module(exercises[0], "en").replace('why = ""', typed)
    assert find({"study.py": script})["study"].work.written.get("why") == answer


def answered(exercise, edit):
    """The notebook, after `edit` has changed its cells. It is told which is the answer's."""
    document = json.loads(notebook_text(exercise, "zh-Hans"))
    edit(document["cells"], [cell["id"] for cell in document["cells"]].index("written-why"))
    return json.dumps(document)


@pytest.mark.parametrize(
    "mark",
    [
        {"id": "written-why"},
        {"metadata": {"id": "written-why"}},
        {"metadata": {"numgrade": {"written": "why"}}},
        {"metadata": {"nbgrader": {"grade_id": "study-written-why"}}},
        {"source": f"<!-- answer: why -->\n{ANSWER} <!-- replace this line -->"},
        {"id": "written-why", "cell_type": "code"},
    ],
)
def test_any_one_mark_finds_the_cell_whatever_the_file_is_called(find, exercises, mark):
    def edit(cells, at):
        cells[:] = [{"cell_type": "markdown", "source": ANSWER} | mark, cells[at + 2]]

    assert find({"Untitled.ipynb": answered(exercises[0], edit)})["study"].work.written == {"why": ANSWER}


@pytest.mark.parametrize(("kind", "text"), [("markdown", "离群值"), ("code", "# outliers"), ("raw", ANSWER)])
def test_an_answer_in_a_new_cell_reaches_a_person(find, exercises, kind, text):
    document = answered(
        exercises[0], lambda cells, at: cells.insert(at + 1, {"cell_type": kind, "source": text})
    )
    assert find({"study.ipynb": document})["study"].work.written["why"] == text


@pytest.mark.parametrize(
    ("files", "answer"),
    [
        ({"README.md": f"Centre the table, and then give its sum, as in\n{ANSWER}"}, ANSWER),
        ({"notes.txt": ANSWER}, ANSWER),
        ({"text.py": f'why = "{ANSWER}"'}, ANSWER),
    ],
)
def test_an_answer_in_another_file_reaches_a_person(find, files, answer):
    assert find({"study.py": SOLVED} | files)["study"].work.written["why"] == answer


def test_an_unread_document_reaches_a_person_anew_when_it_changes(find):
    first, second = (find({"study.py": SOLVED, "a.pdf": pdf})["study"].work.written["why"] for pdf in "12")
    assert first.startswith("[a.pdf ") and first != second


def test_nbgraders_placeholder_is_no_answer(find, exercises):
    released = "<!-- answer: why -->\nYOUR ANSWER HERE"
    document = answered(exercises[0], lambda cells, at: cells[at].update(source=released))
    assert find({"study.ipynb": document})["study"].work.written == {}


def test_an_answer_in_another_attempt_reaches_a_person(tmp_path, exercises):
    files = {
        "1-2 - Ada - May 1, 2026 900 AM/a.txt": ANSWER,
        "1-2 - Ada - May 2, 2026 900 AM/study.py": SOLVED,
    }
    with open_class(write(tmp_path, files), Limits(), [], LAYOUTS) as (upload,):
        assert find_work(upload, exercises)["study"].work.written["why"] == ANSWER


def plot(picture):
    outputs = [{"output_type": "display_data", "data": {"image/png": picture}}]
    return {"cell_type": "code", "source": "plt.plot(x)", "outputs": outputs}


def printing(number):
    return {"cell_type": "code", "source": "print(x)", "outputs": [{"name": "stdout", "text": number}]}


def pasted(picture):
    return {"source": "![a](attachment:a.png)", "attachments": {"a.png": {"image/png": picture}}}


@pytest.mark.parametrize(
    ("edit", "offsets"),
    [
        (lambda cells, at, picture: cells[at].update(pasted(picture)), [0]),
        (lambda cells, at, picture: cells[at].update(plot(picture)), [0]),
        (lambda cells, at, picture: cells[at].update(printing(picture)), [0]),
        (lambda cells, at, picture: cells.insert(at + 1, plot(picture)), [1]),
        (
            lambda cells, at, picture: (
                cells[at].update(source="Below"),
                cells.insert(at + 1, plot(picture)),
            ),
            [0, 1],
        ),
    ],
)
def test_another_picture_is_another_answer(find, exercises, edit, offsets):
    files = [answered(exercises[0], partial(edit, picture=picture)) for picture in ("AAAA", "BBBB")]
    first, second = (find({"study.ipynb": file})["study"].work for file in files)
    place = [cell.get("id") for cell in json.loads(files[0])["cells"]].index("written-why") + 1
    assert first.written["why"] != second.written["why"]
    assert first.written_cells["why"] == tuple(place + offset for offset in offsets)
    assert first.original == files[0].encode()


@pytest.mark.parametrize(
    ("text", "file"), [("", "plot.png"), ("See plot.png", "plot.png"), ("Attached", "a.pdf")]
)
def test_another_file_beside_the_work_is_another_answer(find, text, file):
    first, second = (find({"study.py": f"{SOLVED}why = {text!r}", file: n})["study"].work for n in "12")
    assert first.written["why"] != second.written["why"]


@pytest.mark.parametrize("call", ["model.fit(x)", "np.random.seed(1)", "fill(table)"])
def test_versions_that_differ_in_a_bare_call_both_count(find, call):
    found = find({"study.py": f"{call}\n{SOLVED}", "study (1).py": SOLVED})["study"]
    assert found.unsure and len(found.works) == 2


def test_modules_and_data_of_an_earlier_attempt_are_found(tmp_path, exercises):
    earlier = {"study.py": SOLVED, "mine.py": "x = 1", "own.csv": "1", "broken.zip": "PK"}
    files = {f"1-2 - Ada - May 1, 2026 900 AM/{name}": content for name, content in earlier.items()}
    files["1-2 - Ada - May 2, 2026 900 AM/study.py"] = f"import mine\nopen('own.csv')\n{SOLVED}"
    with open_class(write(tmp_path, files), Limits(), [], LAYOUTS) as (upload,):
        work = find_work(upload, exercises)["study"].work
    assert (work.modules, work.data) == ({"mine.py": "x = 1"}, {"own.csv": b"1"})


def test_a_scripts_heading_is_no_answer(find):
    assert find({"study.py": f'"""{ANSWER}"""\n\n{SOLVED}'})["study"].work.written == {}


def test_a_note_alone_is_not_nothing(find):
    found = find({"answers.txt": "outliers"})
    assert "answers.txt" in str(found["study"].unsure) and "quiz" not in found
