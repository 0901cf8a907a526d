"""Does a class keep the contract of an estimator? Its values are not compared with anyone's but its own."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from numgrade.checks.comparing import Tolerance, agrees
from numgrade.checks.functions import Case, Function, Instance, attributes_of
from numgrade.checks.plain_functions import as_function
from numgrade.model.findings import CheckFailed, Finding
from numgrade.model.messages import Message, say
from numgrade.runtime.codec import plain


def assert_estimator(
    maker: Function | Callable, options: Case, first: Case, second: Case, method: str = "predict"
) -> None:
    """`fit` returns the object, a second `fit` forgets the first, two objects share nothing, and `method`
    changes nothing.

    `maker(**options)` builds one. `first` and `second` are the arguments of two fits on different data,
    and `method` is called with the first argument of each.
    """
    __tracebackhide__ = True
    maker = as_function(maker, options)
    one, other = (next(iter(case.values())) for case in (first, second))

    def fail(name: str, message: Message) -> NoReturn:
        raise CheckFailed(Finding("wrong-result", message, f"{maker.name}.{name}"))

    def made() -> Instance:
        model = maker.value(options)
        if not isinstance(model, Instance):
            fail("fit", say("%(name)s does not give an object that can be fitted.", name=maker.name))
        return model

    def fit(model: Instance, case: Case) -> Instance:
        if as_function(model.fit, case).value(case) is not model:
            fail("fit", say("%(name)s.fit should return the object itself.", name=maker.name))
        return model

    def answer(model: Instance, data: Any) -> Any:
        return plain(getattr(model, method)(data))

    with maker.harness.experiment():
        alone = fit(made(), second)
        fresh = _attributes(alone), answer(alone, other)
    with maker.harness.experiment():
        model = fit(made(), first)
        learned, said = _attributes(model), answer(model, one)
        answer(model, one[: (len(one) + 1) // 2])
        if _differs((learned, said), model, answer(model, one)):
            fail(method, say("%(name)s.%(method)s changes the object.", name=maker.name, method=method))
        twin = fit(made(), second)
        if _differs((learned, said), model, answer(model, one)) or _differs(fresh, twin, answer(twin, other)):
            fail(
                "fit",
                say("Two objects of %(name)s share state: one's fit changes the other.", name=maker.name),
            )
        fit(model, second)
        if _differs(fresh, model, answer(model, other)):
            fail("fit", say("A second fit of %(name)s still depends on the first.", name=maker.name))


def _attributes(model: Instance) -> dict[str, Any]:
    """With what it has learned into its class, where all objects see it."""
    found = attributes_of(model)
    for name in model._get("__dir__")():
        if isinstance(name, str) and name.endswith("_") and name[0] != "_" and name not in found:
            with suppress(CheckFailed):  # A property may have no value for this model.
                if not isinstance(value := getattr(model, name), Instance):
                    found[name] = plain(value)
    return found


def _differs(before: tuple[dict[str, Any], Any], model: Instance, said: Any) -> bool:
    """What is learned ends in an underscore, by scikit-learn's custom. A count or a timer need not agree."""
    now = _attributes(model)
    learned = [
        name for name in before[0] if name.endswith("_") and not isinstance(before[0][name], int | float)
    ]
    expected = (before[1], *(before[0][name] for name in learned))
    return not agrees(expected, [said, *map(now.get, learned)], Tolerance())
