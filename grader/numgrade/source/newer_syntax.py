"""Telling syntax that only a later Python parses from an ordinary syntax error."""

import re

from numgrade.source.statements import split_statements

_FIELD = r"\{(?:[^{}]|\{[^{}]*+\})*+\}"
_F_STRING = re.compile(rf"""\b(?:r?f|fr)(["'])((?:\{{\{{|{_FIELD}|\\.|(?!\1)[^\n{{])*+)\1""", re.I)
# Each with a spelling that Python 3.11 parses in its place.
_SPELLINGS = {
    r"\b((?:def|class)\s+\w+)\[[\w\s,:*().|=]+\]": r"\1",  # Type parameters, from 3.12.
    r"(?m)^(\s*)type\s+(\w+)(?:\[[\w\s,:*]+\])?\s*=": r"\1\2 =",  # Type aliases, from 3.12.
    r"\bexcept\s+((?:[\w.]+\s*,\s*)+[A-Z][\w.]*)\s*:": r"except (\1):",  # No brackets, from 3.14.
    r"""(?<![\w"'\\])t(["'])""": r"f\1",  # Template strings, from 3.14.
}


def needs_newer_python(text: str) -> bool:
    """Whether `text`, which does not parse here, does once the newer syntax in it is replaced."""
    older = _F_STRING.sub(_without_new_fields, text)
    for newer, spelling in _SPELLINGS.items():
        older = re.sub(newer, spelling, older)
    return older != text and all(statement.node for statement in split_statements(older))


def _without_new_fields(string: re.Match) -> str:
    """From 3.12, a field may hold the string's own quotes, a backslash or a line break."""
    quote, fields = string[1], re.findall(_FIELD, string[2])
    is_new = any(
        (quote in field and field.count(quote) % 2 == 0) or set(field) & {"\\", "\n"} for field in fields
    )
    return quote * 2 if is_new else string[0]
