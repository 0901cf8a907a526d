"""Small changes to a reference's text, of the kinds that a student makes by mistake."""

import ast
import copy
import difflib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
_OPPOSITES = {"min": "max", "argmin": "argmax", "minimum": "maximum", "any": "all", "floor": "ceil"}
_MISTAKEN_FOR = {
    **_OPPOSITES,
    **{second: first for first, second in _OPPOSITES.items()},
    **{
        "mean": "median",
        "median": "mean",
        "nanmean": "nanmedian",
        "sum": "mean",
        "std": "var",
        "zeros": "ones",
    },
}
# Text for people, on which no result depends.
_PROSE = (ast.Raise, ast.Assert, ast.JoinedStr, ast.arg)


@dataclass(frozen=True)
class Mutant:
    line: int  # Where the changed statement begins.
    source: str
    diff: tuple[str, ...]  # The lines that go, after "- ", and those that come, after "+ ".


def mutants_of(source: str) -> list[Mutant]:
    """Each differs from `source` in one place, and no two are the same program."""
    tree = ast.parse(source)
    modules = {a.asname or a.name for n in ast.walk(tree) if isinstance(n, ast.Import) for a in n.names}
    found: dict[str, Mutant] = {}
    for node, line in _nodes(tree, 1):
        for change in _changes(node, modules):
            text = _with(source, node, change)
            found.setdefault(_program(text), Mutant(line, text, _diff(source, text)))
    return [mutant for program, mutant in found.items() if program not in ("", _program(source))]


def _nodes(parent: ast.AST, parents_line: int) -> Iterator[tuple[ast.AST, int]]:
    for node in ast.iter_child_nodes(parent):
        line = node.lineno if isinstance(node, ast.stmt) else parents_line
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_docstring or node in (getattr(parent, "returns", None), getattr(parent, "annotation", None)):
            continue
        if isinstance(node, ast.expr | ast.stmt):
            yield node, line
        if not isinstance(node, _PROSE):
            yield from _nodes(node, line)


def _changes(node: ast.AST, modules: set[str]) -> Iterator[ast.AST]:
    for other in _OPERATORS.get(type(getattr(node, "op", None)), ()):
        yield _but(node, op=other())
    match node:
        case ast.Compare(ops=ops):
            for i, op in enumerate(ops):
                yield from (_but(node, ops=[*ops[:i], o(), *ops[i + 1 :]]) for o in _OPERATORS[type(op)])
        case ast.Constant(value):
            yield from map(ast.Constant, _other_constants(value))
        case ast.BinOp(left, op, right):
            yield from (
                (left, right) if isinstance(op, ast.Add | ast.Mult | ast.BitAnd | ast.BitOr) else (left,)
            )
        case ast.BoolOp(values=values):
            yield from (_but(node, values=rest) for rest in _all_but_one(values))
        case ast.UnaryOp(operand=kept) | ast.IfExp(body=kept) | ast.Attribute(value=kept, attr="T"):
            yield kept
        case ast.Slice():
            yield from (_but(node, **{part: None}) for part in ("lower", "upper", "step"))
        case ast.Call():
            yield from _other_calls(node, modules)
        case ast.Assign(targets=[ast.Name(name)], value=value):
            if any(isinstance(n, ast.Name) and n.id == name for n in ast.walk(value)):
                yield ast.Pass()  # Without any other assignment the name is undefined, which every check notices.
        case ast.Assign() | ast.AugAssign() | ast.Expr() | ast.Raise() | ast.Break() | ast.Continue():
            yield ast.Pass()


def _other_constants(value: object) -> list[Any]:
    match value:
        case bool():
            return [not value]
        case int():
            return [value + 1, value // 10 if value >= 100 else value - 1]
        case float():
            is_tolerance = 0 < value < 1e-3
            return [math.sqrt(value)] if is_tolerance else [2 * value or 1.0, 0.0]
        case str():
            return [f"not {value}"]
    return []


def _other_calls(call: ast.Call, modules: set[str]) -> Iterator[ast.AST]:
    """Another routine, one keyword fewer (such as `axis`), or no call at all."""
    yield from (_but(call, keywords=rest) for rest in _all_but_one(call.keywords))
    yield from call.args[:1]
    match call.func:
        case ast.Name(name) if name in _MISTAKEN_FOR:
            yield _but(call, func=ast.Name(_MISTAKEN_FOR[name]))
        case ast.Attribute(owner, name):
            if name in _MISTAKEN_FOR:
                yield _but(call, func=ast.Attribute(owner, _MISTAKEN_FOR[name]))
            if ast.unparse(owner).partition(".")[0] not in modules:
                yield owner


def _all_but_one(items: list) -> list[list]:
    return [items[:i] + items[i + 1 :] for i in range(len(items))]


def _but(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _with(source: str, node: Any, change: ast.AST) -> str:
    """The rest of the text stays as it is, so that the diff is small."""
    lines = source.encode().splitlines(keepends=True)  # The parser counts bytes.
    before = b"".join([*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]]).decode()
    after = b"".join([lines[node.end_lineno - 1][node.end_col_offset :], *lines[node.end_lineno :]]).decode()
    bare, bracketed = (f"{before}{form.format(ast.unparse(change))}{after}" for form in ("{}", "({})"))
    return bare if _program(bracketed) in ("", _program(bare)) else bracketed


def _program(source: str) -> str:
    """The same for texts that differ only in layout, and empty for one that is not Python."""
    try:
        return ast.dump(ast.parse(source))
    except SyntaxError:
        return ""


def _diff(old: str, new: str) -> tuple[str, ...]:
    lines = [*difflib.unified_diff(old.splitlines(), new.splitlines(), n=0)][3:]
    return tuple(f"{line[0]} {line[1:].strip()}" for line in lines if line[0] in "+-")
