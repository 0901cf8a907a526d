"""Small notebooks in nbgrader's and otter's formats, as instructors save them."""

import copy
import json


def cell(kind, source, output="", **metadata):
    made = {"cell_type": kind, "metadata": metadata, "source": source}
    if kind == "code":
        shown = {"output_type": "execute_result", "execution_count": 1, "metadata": {}}
        made |= {
            "execution_count": None,
            "outputs": [shown | {"data": {"text/plain": output}}] if output else [],
        }
    return made


def code(source, output=""):
    return cell("code", source, output)


def text(source):
    return cell("markdown", source)


def raw(source):
    return cell("raw", source)


def marked(name, source, kind="code", **marks):
    flags = {"grade": False, "solution": False, "locked": False, "task": False}
    return cell(kind, source, nbgrader={"schema_version": 3, "grade_id": name, **flags, **marks})


def answer(name, head, body):
    indent = body[: len(body) - len(body.lstrip())]
    return marked(
        name, f"{head}\n{indent}### BEGIN SOLUTION\n{body}\n{indent}### END SOLUTION", solution=True
    )


def graded(name, points, visible, hidden=""):
    source = visible + f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS" * bool(hidden)
    return marked(name, source, grade=True, locked=True, points=points)


def question(settings, words, solution, *tests):
    tested = [raw("# BEGIN TESTS"), *tests, raw("# END TESTS")] if tests else []
    solved = [raw("# BEGIN SOLUTION"), solution, raw("# END SOLUTION")]
    return [raw(f"# BEGIN QUESTION\n{settings}"), text(words), *solved, *tested, raw("# END QUESTION")]


def saved(cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return json.dumps(
        {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}
    )


def named(cells, name):
    return next(one for one in cells if one["metadata"].get("nbgrader", {}).get("grade_id") == name)


def edited(cells, **sources):
    cells = copy.deepcopy(cells)
    for name, source in sources.items():
        named(cells, name)["source"] = source
    return cells


def pasted(cells):
    """Into new cells, and so without ids or metadata."""
    return [cell(one["cell_type"], one["source"]) for one in cells]


TOTAL, LARGEST = "result = sum(prices)", "result = max(prices)"
MODEL = "One dear flat moves the mean, and not the median."
HOMEWORK = [
    text("# Prices\n\nWhat do the flats of prices.txt cost together?"),
    marked("load", "prices = [int(word) for word in open('prices.txt')]", locked=True),
    answer("total", "# Their sum", TOTAL),
    graded("sums", 2, "# Adds them up\nassert result > 0", "assert result == 7041307"),
    text("And the dearest?"),
    answer("largest", "# The dearest", LARGEST),
    graded("finds", 3, "assert result == 7000000"),
    text("Why is the median safer?"),
    marked("why", MODEL, "markdown", grade=True, solution=True, points=4),
    text("That is all."),
]
PRICES = "7000000\n41307\n"

MASTER = [
    raw(
        "# ASSIGNMENT CONFIG\nexport_cell: {instructions: Hand it in by Friday.}\n"
        "generate:\n  seed: 7\nautograder_files: [key.txt]"
    ),
    code("import random"),
    *question(
        "name: q1\npoints: 5",
        "Double it.",
        code("def double(x):\n    return 2 * x # SOLUTION"),
        code("double(2)", "4"),
        code('""" # BEGIN TEST CONFIG\npoints: 1\n""" # END TEST CONFIG\ndouble(0)', "0"),
        code("# HIDDEN\ndouble(int(open('key.txt').read()))", "-14082614"),
    ),
    *question(
        "name: q2",
        "Throw a die.",
        code("random.seed(7) # SEED\ndie = random.randint(1, 6) # SOLUTION"),
        code("# HIDDEN\ndie", "3"),
    ),
    *question("name: q3\nmanual: true\npoints: 2", "Is it fair?", text(MODEL)),
]
OLD_MASTER = [
    text("```\nBEGIN ASSIGNMENT\ngenerate:\n  seed: 7\nautograder_files: [key.txt]\n```"),
    code("import random"),
    text("Double it.\n\n```\nBEGIN QUESTION\nname: q1\npoints: [2, 1, 2]\n```"),
    code("def double(x):\n    # BEGIN SOLUTION\n    return 2 * x\n    # END SOLUTION"),
    code("# TEST\ndouble(2)", "4"),
    code("## Test ##\ndouble(0)", "0"),
    code("# HIDDEN TEST\ndouble(int(open('key.txt').read()))", "-14082614"),
    text("Throw a die.\n\n```\nBEGIN QUESTION\nname: q2\n```"),
    code("die = random.randint(1, 6) # SOLUTION"),
    code("## Hidden Test ##\ndie", "3"),
    text("Is it fair?\n\n```\nBEGIN QUESTION\nname: q3\nmanual: true\npoints: 2\n```"),
    text(f"**SOLUTION:** {MODEL}"),
]


# The files of a course with one notebook for each tool.
TWO_NOTEBOOKS = {
    "reference/.gitkeep": "",
    "exercises/hw/hw.ipynb": saved(HOMEWORK),
    "exercises/hw/files/prices.txt": PRICES,
    "exercises/lab/lab.ipynb": saved(MASTER),
    "exercises/lab/files/key.txt": "-7041307",
}
