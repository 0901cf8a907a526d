"""Every message has a translation in each script, and no translation outlives its message."""

import ast
import re

import pytest
from jinja2 import Environment

from numgrade.course.catalogs import load_catalog, read_catalog
from numgrade.course.model import load_course
from numgrade.course.notebook.release import messages as messages_in
from numgrade.course.paths import BUNDLED, PACKAGE
from numgrade.course.solutions import known_solutions
from numgrade.course.texts import rules_text, statement
from numgrade.model.messages import LANGUAGES

CHINESE = LANGUAGES[1:]
JINJA = Environment(extensions=["jinja2.ext.i18n"], trim_blocks=True, lstrip_blocks=True)
JINJA.newstyle_gettext = True
# Each script's own terms, which a conversion by character would not give.
FOREIGN = {
    "zh-Hans": "脊回归|最小平方|资料|杂讯|函式|阵列|[這個們為數據體]",
    "zh-Hant": "嶺[回迴]歸|最小二乘|數據|噪聲|方差|過擬合|數組|[这个们为数]",
}


def said_in(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "say":
            yield node.args[0].value
        elif isinstance(node, ast.FunctionDef) and node.name.startswith("test_"):
            yield ast.get_docstring(node).partition("\n")[0]


def marked_in(template):
    source = template.read_text(encoding="utf-8")
    return {
        text
        for _, _, found in JINJA.extract_translations(source, ("_", "gettext", "label"))
        for text in ([found] if isinstance(found, str) else found[:1])
        if text
    }


def assert_complete(messages, catalog):
    assert set(catalog) == messages
    for text, translation in catalog.items():
        assert set(re.findall(r"%\(\w+\)", text)) == set(re.findall(r"%\(\w+\)", translation))


@pytest.mark.parametrize("lang", CHINESE)
def test_the_framework(lang):
    messages = {text for file in PACKAGE.rglob("*.py") for text in said_in(file)}
    templates = [
        file for file in (BUNDLED / "templates").rglob("*.j2") if "new" not in file.parent.parts[-4:]
    ]
    assert_complete(messages.union(*map(marked_in, templates)), load_catalog(lang))


@pytest.mark.parametrize("lang", CHINESE)
@pytest.mark.parametrize("name", load_course(BUNDLED).names)
def test_an_exercise(bundled, name, lang):
    exercise = bundled[name]
    messages = {exercise.title, *exercise.hints.values()}
    messages |= {text for w in exercise.written.values() for text in (w.question, w.answer, w.scheme) if text}
    messages |= {text for file in exercise.folder.glob("*.py") for text in said_in(file)}
    messages |= {solution.near_miss for solution in known_solutions(exercise) if solution.near_miss}
    messages = messages.union(*map(marked_in, exercise.folder.glob("*.j2")))
    catalog = read_catalog(exercise.folder / "locale" / f"{lang}.po")
    if exercise.notebook:
        untranslated = ("```", "YOUR ")  # Code, and nbgrader's placeholders.
        messages = {
            text for text in messages | messages_in(exercise.notebook) if not text.startswith(untranslated)
        }
        pages = ""
    else:
        pages = statement(exercise, lang) + rules_text(exercise, lang)
        assert statement(exercise, lang) != statement(exercise, "en")
        assert all(function in pages for function in (*exercise.names, *exercise.written))
    assert_complete(messages, catalog)
    assert not re.findall(FOREIGN[lang], pages + "".join(catalog.values()).replace("均方差", ""))
