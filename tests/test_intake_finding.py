"""Finding the work in one student's upload."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from numgrade.course.handout import handout_files
from numgrade.course.model import load_course
from numgrade.intake.downloads import open_class
from numgrade.intake.finding_work import find_work
from numgrade.model.errors import UsageError
from numgrade.model.limits import MIB, Limits

EXERCISES = load_course().exercises()
SOLVED = "import numpy as np\nTOL = 1\n\ndef ridge_qr(A, b, lam):\n    return np.ones(TOL)\n"
OTHER = SOLVED.replace("ones", "zeros")
STUB = 'def ridge_qr(A, b, lam):\n    """Solve."""\n    # YOUR CODE HERE\n    raise NotImplementedError()\n'
LASSO = "def soft_threshold(z, t):\n    return z\n\ndef lasso(X, y, lam):\n    return soft_threshold(y, 0)\n"
SMALL = Limits(file_mib=1, archive_mib=2)


def notebook(*cells, language="python"):
    metadata = {"kernelspec": {"name": "any", "language": language}}
    return json.dumps({"cells": [{"cell_type": "code", "source": c} for c in cells], "metadata": metadata})


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tarred(name, text):
    buffer, info = io.BytesIO(), tarfile.TarInfo(name)
    info.size = len(text)
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(info, io.BytesIO(text.encode()))
    return buffer.getvalue()


def with_password(content):
    flags = content.index(b"PK\x01\x02") + 8
    return content[:flags] + b"\x01" + content[flags + 1 :]


def nested(content, levels):
    return nested(zipped({"inner.zip": content}), levels - 1) if levels else content


def find(folder, files):
    for student in ("ada", "bo"):
        (folder / student).mkdir(exist_ok=True)
    for name, content in files.items():
        path = folder / "ada" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    with open_class(folder, SMALL, [exercise.name for exercise in EXERCISES]) as (upload, _):
        return find_work(upload, EXERCISES)


def unsure(found):
    return {name for name, one in found.items() if one.unsure and not one.stray}


def files_of(found):
    return {name: one.work.file for name, one in found.items() if one.work}


@pytest.mark.parametrize(
    "name",
    ["RIDGE_QR.PY", "ridge-qr final.py", "AdaRidgeQR2.py", "hw3_ridge_qr (1).py", "ridge_qr.py.txt"],
)
def test_a_name_settles_it_even_with_no_code(tmp_path, name):
    assert files_of(find(tmp_path, {name: ""})) == {"ridge_qr": name}


@pytest.mark.parametrize(
    ("chosen", "files"),
    [
        ("ridge_qr.ipynb.json", {"ridge_qr.ipynb.json": notebook(SOLVED, language="R")}),
        ("ridge_qr.py", {"ridge_qr.py": notebook(SOLVED)}),
        ("a/b/c/作业.py", {"a/b/c/作业.py": SOLVED}),
        ("colassomething.txt", {"colassomething.txt": SOLVED}),
        ("overfitting_homework.py", {"overfitting_homework.py": SOLVED}),
        ("hw.json", {"hw.json": notebook(SOLVED)}),
        ("hw.py", {"hw.py": SOLVED.replace("lam):", "lam)")}),
        ("a.zip/inner.zip/x.py", {"a.zip": nested(zipped({"x.py": SOLVED}), 1)}),
        ("a.zip/hw/x.py", {"a.zip": zipped({"hw\\x.py": SOLVED})}),
        ("a.zip/x.py", {"a.zip": zipped({"../../x.py": SOLVED})}),
        ("a.tar.gz/hw/x.py", {"a.tar.gz": tarred("./hw/x.py", SOLVED)}),
        # Stubs and litter.
        ("ridge_qr.py", {"ridge_qr.py": STUB}),
        ("ridge_qr.py", {"ridge_qr.py": STUB, "ridge_qr.png": b"\x89PNG", "plot.png": b"\x89PNG"}),
        ("ridge_qr (1).py", {"ridge_qr.py": STUB, "ridge_qr (1).py": SOLVED}),
        ("mine.ipynb", {"ridge_qr.py": STUB, "mine.ipynb": notebook(STUB, SOLVED)}),
        ("mine.py", {"ridge_qr/stub.py": STUB, "mine.py": SOLVED}),
        ("x.py", {"x.py": SOLVED, "x-checkpoint.py": OTHER, ".ipynb_checkpoints/ridge_qr.py": OTHER}),
        ("x.py", {"x.py": SOLVED, "._ridge_qr.py": b"\0", "ridge_qr.py~": OTHER}),
        ("x.py", {"x.py": SOLVED, "env/pyvenv.cfg": "", "env/lib/ridge_qr.py": OTHER}),
        # Files that are not another version.
        ("ridge_qr.py", {"ridge_qr.py": SOLVED, "scratch.py": OTHER}),
        ("ridge_qr.py", {"ridge_qr.py": SOLVED, "ridge_qr.ipynb": notebook("from ridge_qr import *")}),
        ("b.py", {"ridge_qr.py": "from b import ridge_qr", "b.py": SOLVED}),
        ("main.py", {"main.py": "import first\n" + SOLVED, "first.py": OTHER}),
        ("ridge_qr.py", {"ridge_qr.ipynb": notebook("%%writefile ridge_qr.py\n" + SOLVED)}),
        (
            "ridge_qr.ipynb",
            {
                "ridge_qr.ipynb": notebook("%matplotlib inline", STUB, SOLVED, "A = 1\nprint(A)"),
                "ridge_qr.py": "# In[1]:\n" + SOLVED.replace("lam):", 'lam):\n    "Mine."'),
            },
        ),
        # What cannot be read, and does not matter.
        (
            "ridge_qr.py",
            {
                "ridge_qr.py": SOLVED,
                "ridge_qr.pdf": b"%PDF-",
                "data.rar": b"Rar!",
                "old.ipynb": "{",
                "notes.py": b"\xff",
                "big.csv": bytes(3 * MIB),
            },
        ),
    ],
)
def test_the_right_file_is_chosen(tmp_path, chosen, files):
    found = find(tmp_path, files)
    assert (files_of(found), unsure(found)) == ({"ridge_qr": chosen}, set())


@pytest.mark.parametrize(
    "content",
    [
        SOLVED.replace("\n", "\r\n").encode("utf-8-sig"),
        SOLVED.replace("\n", "\r").encode(),
        ("# coding: big5\n# 脊迴歸\n" + SOLVED).encode("big5"),
        notebook(SOLVED).encode("utf-8-sig"),
    ],
)
def test_line_ends_and_encodings(tmp_path, content):
    assert find(tmp_path, {"ridge_qr.py": content})["ridge_qr"].work.cells[0].code.count(SOLVED.strip()) == 1


@pytest.mark.parametrize("format", ["py", "notebook"])
def test_a_whole_handout_with_one_exercise_solved(tmp_path, format):
    pair = [exercise for exercise in EXERCISES if exercise.name in ("ridge_qr", "choose_lambda")]
    files = {f"{e.name}/{n}": c for e in pair for n, c in handout_files(e, "en", format).items()}
    found = find(tmp_path, files | {"answer.py": SOLVED})
    stub = "choose_lambda/choose_lambda." + ("py" if format == "py" else "ipynb")
    assert (files_of(found), len(found)) == ({"ridge_qr": "answer.py", "choose_lambda": stub}, 2)


def test_one_file_holds_several_exercises_unless_it_is_named_for_one(tmp_path):
    both = SOLVED + LASSO
    assert files_of(find(tmp_path, {"hw.py": both})) == {"ridge_qr": "hw.py", "lasso": "hw.py"}
    assert files_of(find(tmp_path, {"hw.py": "", "lasso.py": both})) == {"lasso": "lasso.py"}


@pytest.mark.parametrize(
    ("code", "is_kfold"),
    [
        ("def cv_error(X, y, folds, lam):\n    return 1", False),
        ("def cv_error(fit, X, y, folds):\n    return 1", True),
        ("lasso = Lasso()\ndef kfold_indices(size, parts, seed):\n    return 1", True),
    ],
)
def test_a_helper_is_not_an_exercise(tmp_path, code, is_kfold):
    assert set(files_of(find(tmp_path, {"hw.py": SOLVED + code}))) - {"ridge_qr"} == (
        {"kfold"} if is_kfold else set()
    )


def test_only_imported_modules_come_along(tmp_path):
    files = {
        "hw/ridge_qr.ipynb": notebook(
            "%%writefile made.py\nimport deep",
            "%run ran.py\nimport json, made\nfrom pkg.sub import (\n    leaf,\n)",
            SOLVED,
        ),
        "hw/ran.py": "",
        "hw/pkg/__init__.py": "",
        "hw/pkg/sub/leaf.py": "from ..near import x",
        "hw/pkg/near.py": "x = 1",
        "hw/unused.py": "",
        "elsewhere/deep.py": "",
        "elsewhere/json.py": "",
        "elsewhere/numpy.py": "",
    }
    modules = find(tmp_path, files)["ridge_qr"].work.modules
    assert set(modules) == {
        "made.py",
        "deep.py",
        "ran.py",
        "pkg/__init__.py",
        "pkg/sub/leaf.py",
        "pkg/near.py",
    }


@pytest.mark.parametrize(
    "files",
    [
        {"v1.py": OTHER, "v2.py": SOLVED},
        {"ridge_qr_old.py": OTHER, "hw3_final.py": SOLVED},
        {"ridge_qr.py": OTHER, "hw3.py": SOLVED},
        {"old/ridge_qr.py": OTHER, "scratch.py": SOLVED},
        {"ridge_qr.py": SOLVED, "ridge_qr (1).ipynb": notebook(OTHER)},
        {"v1.py": SOLVED, "v2.py": SOLVED.replace("TOL = 1", "TOL = 2")},
        {"v1.py": SOLVED + "TOL += 1", "v2.py": SOLVED},
        {"ridge_qr_new.py": SOLVED, "ridge_qr_old.py": OTHER + "\nlen?"},
    ],
)
def test_two_solutions_need_attention(tmp_path, files):
    found = find(tmp_path, files)
    assert {work.file for work in found["ridge_qr"].works} == set(files)
    assert all(name in str(found["ridge_qr"].unsure) for name in files)


@pytest.mark.parametrize("beside", [{}, {"ridge_qr/ridge_qr.py": STUB}], ids=["alone", "beside a stub"])
@pytest.mark.parametrize("stem", ["ridge_qr", "homework"])
@pytest.mark.parametrize(
    ("ending", "content", "cause"),
    [
        (".ipynb", notebook(SOLVED)[:60], "cut off"),
        (".ipynb", "[" * 100_000, "not valid JSON"),
        (".ipynb", "{}", "no notebook cells"),
        (".ipynb", "<!DOCTYPE html>", "not a Python file"),
        (".ipynb", notebook("x <- 1", language="R"), "other than Python"),
        (".py", ("# 岭回归\n" + SOLVED).encode("gbk"), "UTF-8"),
        (".txt", ("# 岭回归\n" + SOLVED).encode("gbk"), "UTF-8"),
        (".py", SOLVED.encode("utf-16-le"), "UTF-16"),
        (".py", SOLVED + "#" * MIB, "larger than 1 MiB"),
        (".pdf", b"%PDF-", "not a Python file"),
        (".7z", b"7z", "zip and tar"),
        (".zip", zipped({"x.py": SOLVED})[:-30], "damaged"),
        (".zip", with_password(zipped({"x.py": SOLVED})), "password"),
        (".zip", zipped({"x.py": SOLVED, "zeros": bytes(3 * MIB)}), "more than 2 MiB"),
        (".tgz", tarred("x.py", " " * 3 * MIB), "more than 2 MiB"),
        (".zip", nested(zipped({"x.py": SOLVED}), 4), "too deep"),
        (".zip", zipped({"a/" * 200 + "x.py": SOLVED}), "too deep"),
        (".zip", zipped({str(n): "" for n in range(10_001)}), "more than 10000 files"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_what_cannot_be_read_is_named_with_its_cause(tmp_path, stem, ending, content, cause, beside):
    found = find(tmp_path, {stem + ending: content} | beside)
    reason = str(found["ridge_qr"].unsure)
    assert not files_of(found)
    assert stem + ending in reason and cause in reason


@pytest.mark.parametrize(
    ("count", "content", "cause"),
    [(201, SOLVED, "over 200 files"), (3, "#" * MIB, "2 MiB of code")],
    ids="ab",
)
def test_an_upload_past_its_limits_needs_attention(tmp_path, count, content, cause):
    assert cause in str(find(tmp_path, {f"{n}.py": content for n in range(count)})["lasso"].unsure)


def test_an_unreadable_module_needs_attention(tmp_path):
    found = find(tmp_path, {"ridge_qr.py": "import mine\n" + SOLVED, "mine.py": b"# \xff"})
    assert "it imports mine.py" in str(found["ridge_qr"].unsure)


def test_a_picture_may_hold_work_unless_it_is_a_plot(tmp_path):
    assert "plot.png" in str(find(tmp_path, {"plot.png": b"\xff"})["lasso"].unsure)
    assert find(tmp_path, {"ridge_qr.py": SOLVED + "savefig('a.png')", "a.png": b"\xff"}).keys() == {
        "ridge_qr"
    }
    found = find(tmp_path, {"photo.JPG": b"\xff"})
    assert found["ridge_qr"].work and "photo.JPG" in str(found["lasso"].unsure)


def with_cell(kind, text, *code):
    document = json.loads(notebook(*code))
    return json.dumps({"cells": [*document["cells"], {"cell_type": kind, "source": text}]})


def legacy_zip(name, encoding):
    raw = name.encode(encoding)
    return zipped({"#" * len(raw): SOLVED}).replace(b"#" * len(raw), raw)


@pytest.mark.parametrize(
    "files",
    [
        {"HW 3.1": notebook(SOLVED)},
        {"j.smith": SOLVED},
        {"“ridge_qr.ipynb”的副本": notebook(SOLVED)},
        {"hw.zip (1)": zipped({"x.py": SOLVED})},
        {"week 3.final": zipped({"x.py": SOLVED})},
        {"hw.zip": legacy_zip("ridge_qr_林成功.py", "big5")},
        {"hw.zip": legacy_zip("作业\\ridge_qr_錦.py", "gbk")},
        {"ridge_qr.py": SOLVED, "ridge_qr.py.bak": OTHER, "notes.md": OTHER, "output.txt": OTHER},
        {"ridge_qr.py": SOLVED, "hw3.ipynb": notebook(SOLVED), "old/hw3.py": OTHER},
        {"ridge_qr.ipynb": with_cell("markdown", OTHER, SOLVED)},
    ],
    ids=lambda files: next(iter(files)),
)
def test_work_is_known_by_its_content(tmp_path, files):
    assert find(tmp_path, files)["ridge_qr"].work.cells[0].code == SOLVED


@pytest.mark.parametrize("beside", [{}, {"ridge_qr/ridge_qr.py": STUB}], ids=["alone", "beside a stub"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("hw.ipynb", with_cell("markdown", SOLVED, STUB)),
        ("hw.ipynb", with_cell("raw", SOLVED)),
        ("hw.ipynb", notebook("%%script false\n" + SOLVED)),
        ("homework.md", f"```python\n{SOLVED}```"),
        ("README.md", "def ridge_qr(A, b, lam):\nreturn 1"),
        ("lasso.py", LASSO + SOLVED),
        ("ridge_qr.py.bak", SOLVED),
        (".hidden/hw.py", SOLVED),
        (".ipynb_checkpoints/ridge_qr-checkpoint.ipynb", notebook(SOLVED)),
        ("hw.py", "class Mine:\n    def ridge_qr(A, b, lam):\n        return 1"),
        ("hw.txt", SOLVED.encode("utf-16")),
        ("hw.txt", "#" * 2 * MIB),
        ("hw.one", b"\xe4R\0"),
        ("IMG_01.heic", b"\0"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_work_that_is_not_graded_is_never_a_silent_zero(tmp_path, name, content, beside):
    found = find(tmp_path, {name: content} | beside)
    assert name in str(found["ridge_qr"].unsure)


@pytest.mark.parametrize(
    "files",
    [
        {"hw.py": SOLVED.replace("ridge_qr", "ridgeQR")},
        {"link.txt": "https://colab.example/drive/1"},
        {"pyvenv.cfg": "", "scripts/hw.py": SOLVED},
        {".ipynb_checkpoints/hw-checkpoint.ipynb": notebook(SOLVED)[:-9]},
    ],
)
def test_a_trace_of_the_work_needs_attention(tmp_path, files):
    assert list(files)[-1] in str(find(tmp_path, files)["ridge_qr"].unsure)


@pytest.mark.parametrize("other", [{"b.md": "def lasso(X, y, lam):\n    return 1"}, {"b.ipynb": "{"}])
def test_half_a_solution_does_not_hide_the_rest(tmp_path, other):
    found = find(tmp_path, {"lasso.py": LASSO.partition("def lasso")[0]} | other)
    assert next(iter(other)) in str(found["lasso"].unsure)


def test_a_pasted_function_does_not_count_as_handed_in(tmp_path):
    found = find(tmp_path, {"lasso.py": LASSO + SOLVED + "def cv_error(X, y):\n    return 1"})
    assert {name: one.stray for name, one in found.items()} == {"lasso": False, "ridge_qr": True}


def test_work_in_a_backup_is_there_for_a_person_to_choose(tmp_path):
    found = find(tmp_path, {"ridge_qr.py": STUB, ".old/ridge_qr.py": SOLVED})["ridge_qr"]
    assert found.unsure and [work.file for work in found.works] == ["ridge_qr.py", ".old/ridge_qr.py"]


def test_a_web_page_is_read_as_text(tmp_path):
    assert set(find(tmp_path, {"onlinetext.html": "<p>Enjoy!</p>", "lasso.py": LASSO})) == {"lasso"}
    assert "as text" in str(find(tmp_path, {"onlinetext.html": f"<pre>{SOLVED}</pre>"})["ridge_qr"].unsure)
    assert find(tmp_path, {"onlinetext.html": "<img src=photo.jpg>"})["ridge_qr"].stray


def test_notes_and_data_are_no_work(tmp_path):
    files = {"notes.txt": b"\xff", "data.csv": "1", "hello.py": "print(1)", "notes.md": STUB}
    assert find(tmp_path, files) == {}


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to(path.parents[1] / ".secret")])
def test_links_and_pipes_are_never_opened(tmp_path, make):
    (tmp_path / ".secret").write_text(SOLVED, encoding="utf-8")
    (tmp_path / "ada").mkdir()
    make(tmp_path / "ada" / "ridge_qr.py")
    assert "not a plain file" in str(find(tmp_path, {})["ridge_qr"].unsure)


def test_plain_notebooks_import_neither_ipython_nor_nbformat():
    code = (
        "import sys, numgrade.intake.finding_work, numgrade.source.magics as m;"
        "m.cell_to_python('x = 5 % 2');"
        "sys.exit('IPython' in sys.modules or 'nbformat' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@st.composite
def damaged(draw):
    whole = [SOLVED.encode(), notebook("%time x = 1", SOLVED).encode(), zipped({"a/ridge_qr.py": SOLVED})]
    content = draw(st.sampled_from([b"", *whole]))
    for _ in range(draw(st.integers(1, 3))):
        at, new = draw(st.integers(0, len(content))), draw(st.binary(max_size=12))
        content = content[:at] + new + content[at + len(new) :]
    return content


FILE_NAMES = [
    "ridge_qr.py",
    "ridge_qr.ipynb",
    "x.py",
    "y.ipynb",
    "hw.zip",
    "hw.tar",
    "hw.tgz",
    "numpy.py",
    "x",
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from(FILE_NAMES), st.binary() | damaged(), max_size=3))
def test_arbitrary_bytes_never_crash_intake_or_lose_a_named_file(files):
    with tempfile.TemporaryDirectory() as folder:
        found = find(Path(folder), files)
        assert {path.name: path.read_bytes() for path in Path(folder, "ada").iterdir()} == files
    assert all(one.unsure or len(one.works) == 1 for one in found.values())
    if any(name.startswith("ridge_qr") for name in files):
        assert not found["ridge_qr"].stray


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(damaged())
def test_arbitrary_bytes_as_a_class_are_read_or_refused(content):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "class.zip")
        path.write_bytes(content)
        try:
            with open_class(path, SMALL) as uploads:
                assert [find_work(upload, EXERCISES) for upload in uploads]
        except UsageError as error:
            assert str(path) in str(error)
