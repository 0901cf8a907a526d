import numpy as np
from public_checks import (
    FITTERS,
    LAMS,
    assert_arguments_unchanged,
    assert_errors_held_out,
    assert_exact_zeros,
    assert_keeps_the_contract,
    correlation_cases,
    data,
    diamond_cases,
    disc_cases,
    fold_cases,
    last_errors,
    opposed,
    prediction,
    selection,
)

from numgrade import probes, strategies
from numgrade.checks import following, points
from numgrade.strategies import Formula, drawn


def shrunk(factor):
    """Least squares times a factor. On data with little noise, the factor nearest to 1 has the least error."""
    return Formula(f"lambda X, y, lam: np.linalg.lstsq(X, y, rcond=None)[0] * ({factor})")


STEADY, SHARP = shrunk("0.7 - lam / 100"), shrunk("1 - abs(np.log(lam / 2))")


def inside_cases(rng):
    cases = disc_cases(rng, [0.1])[:4] + [{"v": np.zeros(3), "radius": 1.0}]
    v = strategies.clear_of_zero(rng, 3)
    return cases + [{"v": np.array([0, v[0], 0]), "radius": share * abs(v[0])} for share in (1, 1.001)]


def unequal_sizes(rng, n):
    """Ties are charged by one check alone, so no seed may bring them here."""
    return rng.permutation(np.linspace(2, 3.6, n) + rng.uniform(0, 0.3, n)).round(2)


def error_cases(rng):
    case = {"fitters": FITTERS, "lams": LAMS, **data(rng, [4, 4, 4])}
    lists = [{**case, "lams": lams} for lams in strategies.awkward_lists(LAMS)]
    return lists[:3] + strategies.near_twins(case, "y", "X", "lams")[1:] + lists[3:]


def odd_fold_cases(rng):
    cases = fold_cases(rng)
    return cases + [{**cases[0], "X": X} for X in strategies.coincidences(cases[0]["X"])]


def choice_cases(rng):
    """The winner stands first, in the middle and last, and is not the fitter that is best on average."""
    case = data(rng, [5, 4, 5])
    case["y"] = (case["X"] @ [1, -2, 1.5] + rng.normal(0, 0.05, 14)).round(2)
    case["folds"] = [(train[:-1], test) for train, test in case["folds"][:2]]  # One row is in no fold.
    three = [("b", STEADY), ("c", SHARP), ("a", shrunk("0.1 / lam"))]
    lists = strategies.awkward_lists([0.5, 2.0, 8.0])
    cases = [
        {"fitters": dict(three[i % 3 :] + three[: i % 3]), "lams": lams, **case}
        for i, lams in enumerate(lists)
    ]
    # Errors that differ only in the seventh digit do not tie, and large ones are errors too.
    close = [{"fitters": {"a": shrunk(f"0.5 + {step} * lam")}, "lams": lists[0]} for step in (1e-8, -1e-8)]
    return [cases[0], {**cases[0], "y": 1e6 * case["y"]}, *({**cases[0], **c} for c in close), *cases[1:]]


def assert_each_matches(function, reference, cases, first):
    for case in following(function, cases, first):
        probes.assert_matches(function, reference, case)


def assert_same(submission, reference, case, *parts):
    selections = (selection(side.Selector, *parts) for side in (submission, reference))
    probes.assert_matches(*selections, case, parts=parts, atol=0 if "lam_" in parts else None)


@points(0.5)
@drawn(cases=lambda rng: disc_cases(rng, [2.5, 1.001]))
def test_disc(submission, reference, cases):
    """project_l2 brings a point from outside to the rim of the disc"""
    twins = strategies.near_twins(cases[2], "v", "radius")
    assert_each_matches(submission.project_l2, reference.project_l2, twins + cases, first=8)


@points(0.5, needs=[test_disc])
@drawn(cases=lambda rng: inside_cases(rng) + disc_cases(rng, [0.999]))
def test_inside_the_disc(submission, cases):
    """project_l2 leaves a point inside the disc where it is"""
    for case in following(submission.project_l2, cases, first=7):
        probes.assert_returns(submission.project_l2, case, case["v"])


@points(0.5)
@drawn(sizes=lambda rng: [unequal_sizes(rng, n) for n in (2, 5)])
def test_face_of_the_diamond(submission, reference, sizes):
    """project_l1 takes the same amount from each entry"""
    cases = [{"v": v, "radius": round(v.sum() - 1.3, 2)} for v in sizes]
    twins = strategies.near_twins(cases[1], "v", "radius")
    assert_each_matches(submission.project_l1, reference.project_l1, cases[:1] + twins, first=5)


@points(1)
@drawn(cases=diamond_cases)
def test_corners_of_the_diamond(submission, reference, cases):
    """project_l1 keeps the signs, and stops small entries at 0"""
    assert_each_matches(submission.project_l1, reference.project_l1, cases, first=len(cases))


@points(0.5, needs=[test_face_of_the_diamond])
@drawn(cases=inside_cases)
def test_inside_the_diamond(submission, cases):
    """project_l1 leaves a point inside the diamond where it is"""
    for case in cases:
        probes.assert_returns(submission.project_l1, case, case["v"])


@points(0.5)
@drawn(cases=diamond_cases)
def test_exact_zeros(submission, reference, cases):
    """What belongs at zero is exactly 0"""
    for case in following(submission.project_l1, cases[12:], first=2):
        assert_exact_zeros(submission, reference, case)


@points(1)
@drawn(cases=correlation_cases)
def test_lam_max(submission, reference, cases):
    """lasso_lam_max is the least lam at which the lasso is all zeros, and changes no argument"""
    hard = strategies.near_twins(cases[0], "y", "X") + [{**cases[0], "y": 0 * cases[0]["y"]}]
    hard += [
        {"X": X, "y": np.resize(cases[0]["y"], 6)}
        for X in strategies.coincidences(np.resize(cases[1]["X"], (6, 3)))
    ]
    assert_each_matches(submission.lasso_lam_max, reference.lasso_lam_max, hard + cases, first=16)
    probes.assert_inputs_unchanged(submission.lasso_lam_max, cases[0])


@points(1)
@drawn(cases=error_cases)
def test_errors(submission, reference, cases):
    """errors_ holds each fitter's CV errors, in the order of lams"""
    for case in following(submission.Selector, cases, first=7):
        assert_same(submission, reference, case, "errors_")


@points(0.5)
@drawn(cases=odd_fold_cases)
def test_any_folds(submission, reference, cases):
    """Unequal folds weigh the same, and each trains on just the rows that it names"""
    for case in following(submission.Selector, cases, first=5):
        assert_same(submission, reference, case, "errors_")


@points(1.5)
@drawn(cases=fold_cases)
def test_no_leak(submission, reference, cases):
    """Each fold is scored by a model that saw only its training rows"""
    errors = (last_errors(side.Selector) for side in (submission, reference))
    for case in probes.suspect_cases(*errors, following(submission.Selector, cases, first=4), most=2):
        assert_errors_held_out(submission, case)


@points(0.5, needs=[test_no_leak])
@drawn(cases=choice_cases, zeros_win=opposed)
def test_choice(submission, reference, cases, zeros_win):
    """name_ and lam_ are those with the least error"""
    for case in following(submission.Selector, [*cases[:6], zeros_win, *cases[6:]], first=7):
        assert_same(submission, reference, case, "name_", "lam_")


@points(0.5, needs=[test_no_leak])
@drawn(cases=choice_cases)
def test_refit(submission, cases):
    """coef_ comes from the chosen fitter and lam, on all rows"""
    for case in following(submission.Selector, cases[:1] + cases[4:], first=3):
        # The student's own choice counts here, so that a wrong one is charged once.
        name, lam = selection(submission.Selector, "name_", "lam_")(**case)
        if not (
            isinstance(name, str)
            and name in case["fitters"]
            and np.isscalar(lam)
            and lam in list(case["lams"])
        ):
            name, lam = "c", 2.0
        expected = (case["fitters"][name](case["X"], case["y"], lam),)
        probes.assert_returns(selection(submission.Selector, "coef_"), case, expected, parts=["coef_"])


@points(0.5)
@drawn(case=lambda rng: data(rng, [4, 4]), new=lambda rng: strategies.clear_of_zero(rng, (8, 3)))
def test_predict(submission, case, new):
    """predict returns X @ coef_"""
    # These coefficients do not depend on the rows, so a wrong refit is not charged again.
    case = {
        "fitters": {"fixed": Formula("lambda X, y, lam: np.array([lam, -1, 0.5])")},
        "lams": LAMS[:1],
        **case,
    }
    for rows in (new, new[:1], 30 * new[:3]):
        probes.assert_returns(prediction(submission.Selector), {**case, "new": rows}, rows @ [2, -1, 0.5])


@points(0.5)
@drawn(rng=lambda rng: rng)
def test_contract(submission, rng):
    """fit returns the object and forgets an earlier fit, and two objects share nothing"""
    assert_keeps_the_contract(submission, rng)


@points(0.5)
@drawn(rng=lambda rng: rng)
def test_inputs_unchanged(submission, rng):
    """The projections and Selector leave their arguments unchanged"""
    assert_arguments_unchanged(submission, rng)
