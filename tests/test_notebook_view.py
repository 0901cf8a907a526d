"""A student's cells as HTML: they look as they did in Jupyter, and nothing in them runs or loads."""

import json

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from numgrade.model.work import Work
from numgrade.reports.notebook_view import Output, shown_cells
from numgrade.reports.safe_html import code_html, markdown_html

PNG = "data:image/png;base64,AAAA"


def parsed(html):
    return BeautifulSoup(html, "html.parser")


def shown(**cell):
    (only,) = shown_cells(Work("a.ipynb", (), original=json.dumps({"cells": [cell]}).encode()))
    return only


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("$a_1 * b_2 * c$ and $x<y$", ["a1*b2*c", "x<y"]),
        ("so $$\n- a\n$$ and \\\\(b\\\\)", ["−a", "b"]),
        (r"\begin{aligned} a &= b \\ c &= d \end{aligned}", ["a=bc=d"]),
        (r"$\text{<b>&}$", ["<b>&"]),
        ("`$a$` costs \\$5\n\n```\n$b$\n```\n\nor $6\n\nor $7", []),
        (r"$\newcommand{\a}{\a\a}\a$", []),
    ],
)
def test_formulas(text, formulas):
    assert [math.text for math in parsed(markdown_html(text)).select("math")] == formulas


def test_markdown():
    page = parsed(markdown_html("**a** `b` $x^$\n\n| c | d |\n|---|---|\n| $|x|$ | 2 |"))
    assert [page.select_one(tag).text for tag in ("strong", "code", "th", "td")] == ["a", "b", "c", "|x|"]
    assert "$x^$" in page.text


@pytest.mark.parametrize(
    "source", ["![a](attachment:a%20(1).png)", '<img src="attachment:a (1).png">', f"![]({PNG})"]
)
def test_a_pasted_picture(source):
    cell = shown(cell_type="markdown", source=source, attachments={"a (1).png": {"image/png": "AA\nAA"}})
    assert parsed(cell.prose).img["src"] == PNG


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ({"data": {"image/png": ["AA\n", "AA"], "text/plain": "<Figure>"}}, Output("picture", PNG)),
        ({"data": {"image/png": '"onerror="', "text/plain": "a"}}, Output("text", "a")),
        ({"data": {"image/svg+xml": "<s>"}}, Output("picture", "data:image/svg+xml;base64,PHM+")),
        ({"data": {"text/html": "<style>a{}</style><b id=a>1</b>"}}, Output("html", "<b>1</b>")),
        ({"data": {"text/html": "<div></div><script>plot()</script>"}}, Output("unshown")),
        ({"name": "stdout", "text": ["\x1b[31m<a>\n", "b\n"]}, Output("text", "<a>\nb")),
        ({"ename": "KeyError", "evalue": "1"}, Output("error", "KeyError: 1")),
    ],
)
def test_outputs(output, expected):
    assert shown(cell_type="code", source="f()", outputs=[output]).outputs == (expected,)


PIECES = [
    *(
        "<script>a()</script>",
        "<img src=x onerror=a()>",
        "<svg onload=a()>",
        "<style>",
        "<iframe src=//a.test>",
    ),
    *("[a](javascript:a())", "![a](http://a.test/a.png)", "<a href='data:text/html,a'>", "<form action=/>"),
    *(
        "<p class=note id=a style=color:red>",
        "<math><mtext>",
        "<table>",
        "</div>",
        "<!--",
        "-->",
        "<",
        ">",
        '"',
    ),
    *("$", "$$", "`", r"\href{javascript:a()}{b}", r"\text{", "}", r"\style{color:red}{a}", "\n\n"),
]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_nothing_runs_loads_or_passes_for_ours(text):
    for element in parsed(markdown_html(text)).select("*"):
        assert element.name not in ("script", "style", "svg", "iframe", "form")
        assert not {"src", "class", "id", "style", "onerror", "onload"} & set(element.attrs)
        assert element.get("href", "http").startswith("http")


def test_code_keeps_its_lines():
    code = 'if a<b:  # "so"\n    """One\n\n    <two>"""\n    f(\'#\')'
    page = parsed(f"<pre>{code_html(code, (5,))}</pre>")
    assert [line.text for line in page.select("[data-line]")] == code.split("\n")
    assert [page.select_one(s).text for s in ("mark", ".comment", ".keyword")] == [
        "    f('#')",
        '# "so"',
        "if",
    ]
