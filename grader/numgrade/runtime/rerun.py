"""Running a program again from its first statement, on other files and under a watch."""

import ast
import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import CodeType
from typing import Any

from numgrade.runtime.outcome import Failure, failure_of
from numgrade.runtime.redirects import replaced
from numgrade.runtime.state import close_figures, own_modules_unloaded, random_state_kept, reseed
from numgrade.source.statements import Located, compile_statement, future_flags

_MODULE_ATTRIBUTES = ("__name__", "__file__", "__package__", "__path__")


class Script:
    """One more run of a program. Its watch gets it, and runs the statements, which are copies that it may rewrite."""

    def __init__(self, statements: list[Located], namespace: dict[str, Any]) -> None:
        self.statements, self.namespace = statements, namespace
        self._flags = future_flags([statement for _, statement in statements])

    def compile(self, file: str, node: ast.stmt) -> CodeType:
        return compile_statement(node, file, self._flags)

    def execute(self, code: CodeType) -> Failure | None:
        try:
            exec(code, self.namespace)
        except (Exception, SystemExit) as error:
            return failure_of(error)
        return None


@dataclass(frozen=True)
class Values:
    """The simplest watch: it runs each statement, and reports these variables."""

    names: tuple[str, ...]

    def __call__(self, script: Script) -> dict[str, Any]:
        for file, statement in script.statements:
            assert statement.node
            script.execute(script.compile(file, statement.node))
        return {name: script.namespace[name] for name in self.names if name in script.namespace}


@dataclass(frozen=True)
class Rerun:
    """A task for a session: it gives `watch` a Script in a fresh namespace, and leaves the loaded program as it is."""

    statements: bytes  # Pickled, which also copies them.
    files: Mapping[str, bytes]
    watch: Callable[[Script], Any]

    def __call__(self, loaded: dict[str, Any]) -> Any:
        namespace = {name: loaded[name] for name in _MODULE_ATTRIBUTES if name in loaded}
        with replaced(self.files), own_modules_unloaded(), random_state_kept():
            reseed(0)
            try:
                return self.watch(Script(pickle.loads(self.statements), namespace))
            finally:
                close_figures()
