"""Each family of hard cases keeps, on every seed, the promises that checks rely on."""

import numpy as np
import pytest

from numgrade import strategies

SEEDS = range(50)


def test_shapes_reach_single_rows_and_columns_and_extreme_proportions():
    assert {(1, 1), (4, 1), (1, 3)} <= set(strategies.shapes()[:6])
    assert all(m > n for m, n in strategies.shapes("tall"))
    assert max(n / m for m, n in strategies.shapes("wide")) >= 20


def test_coincidences_and_special_matrices_keep_their_rank():
    for rng in map(np.random.default_rng, SEEDS):
        odd = strategies.coincidences(strategies.easy_system(rng, 7, 3)["A"])
        assert [np.linalg.matrix_rank(A, rtol=1e-3) for A in odd] == [3, 3, 3, 2, 2]
        assert max(map(np.linalg.cond, strategies.special_matrices(rng))) < 100


def test_rescaling_takes_each_power_of_the_unit():
    tiny, huge = strategies.rescaled({"A": np.ones(1), "lam": 2.0, "rtol": 0.1}, A=1, lam=2)
    assert (tiny["A"][0], tiny["lam"], huge["lam"], huge["rtol"]) == pytest.approx(
        (1e-15, 2e-30, 2e30, 0.1), abs=0
    )


def test_twins_defeat_a_key_that_only_summarises_an_array():
    case = {"b": np.array([5.0, 1, 2, 3, 9]), "lam": 2.0}
    first, other_b, other_lam, last = strategies.near_twins(case, "b", "lam")
    assert other_b["b"].tolist() == other_lam["b"].tolist() == [5, 3, 2, 1, 9]
    assert [call["lam"] for call in (first, other_b, other_lam, last)] == [2, 2, 2.02, 2]
    assert first["b"].tolist() == last["b"].tolist() == [5, 1, 2, 3, 9]


def test_the_first_awkward_lists_are_unsorted_single_and_repeated():
    unsorted, single, repeats = (entries.tolist() for entries in strategies.awkward_lists([3, 1, 2])[:3])
    assert (unsorted, single, repeats) == ([2, 3, 1], [2], [3, 1, 3, 2, 2])


def descend(X, y, done):
    beta = np.zeros(X.shape[1])
    for sweep in range(1, 101):
        before = beta.copy()
        for j, column in enumerate(X.T):
            beta[j] += column @ (y - X @ beta) / (column @ column)
        if done(sweep, before, beta):
            break
    return beta


@pytest.mark.parametrize(
    ("done", "enough"),
    [
        (lambda sweep, old, new: False, True),
        (lambda sweep, old, new: np.abs(new - old).max() < 1e-6, True),
        (lambda sweep, old, new: (new - old).max() < 1e-10, False),
        (lambda sweep, old, new: (old - new).max() < 1e-10, False),
        (lambda sweep, old, new: abs((new - old).sum()) < 1e-10, False),
        (lambda sweep, old, new: abs(new[-1] - old[-1]) < 1e-10, False),
        (lambda sweep, old, new: np.allclose(new, old), False),
        (lambda sweep, old, new: sweep == 50, False),
    ],
)
def test_only_a_sound_stopping_rule_is_enough(done, enough):
    for rng in map(np.random.default_rng, range(3)):
        errors = [np.abs(descend(X, X @ beta, done) - beta).max() for X, beta in strategies.hard_to_stop(rng)]
        assert max(errors) < 2e-5 if enough else max(errors) > 2e-4
