from hypothesis import given
from hypothesis import strategies as st

from numgrade.source.statements import split_statements

BROKEN = '''import a
print(1 +
def f(x)
    return 1

@decorated
def g(x):
    """A docstring
at the margin."""
    return (1,
2)
def empty():
x = """never closed
def h(): pass
'''


def test_statements_that_parse_survive_those_that_do_not():
    found = [(s.line, sorted(s.binds), s.node is not None) for s in split_statements(BROKEN)]
    assert found == [
        (1, ["a"], True),
        (2, [], False),
        (3, ["f"], False),
        (6, ["g"], True),
        (12, ["empty"], False),
        (13, ["x"], False),
        (14, ["h"], True),
    ]


def test_an_error_names_its_line_in_the_whole_source():
    broken = [s for s in split_statements("x = 1\n\ndef f():\n    y = 2\n    return y +\n") if not s.node]
    assert [(s.line, s.error_line) for s in broken] == [(3, 5)]


def test_only_global_names_are_bound():
    (statement,) = split_statements("if x:\n    import a.b, c as d\n    def f(y):\n        z = 1\n")
    assert statement.binds == {"a", "d", "f"}


@given(
    st.lists(st.sampled_from(["def f():", "@d", "    x = (", ")", '"""', "else:", "y = 1", "\\", "\0", ""]))
)
def test_any_lines_are_split_in_order(lines):
    numbers = [statement.line for statement in split_statements("\n".join(lines))]
    assert numbers == sorted(numbers)
    assert all(1 <= number <= len(lines) for number in numbers)


def test_a_stray_indented_line_spares_the_finished_statement_above():
    source = "import a\n  print(1)\ndef f():\n    return 1\n  print(2)\ndef g():\n    x = 1\n      return x\n"
    assert [(s.line, bool(s.node)) for s in split_statements(source)] == [
        (1, True),
        (2, False),
        (3, True),
        (5, False),
        (6, False),
    ]
