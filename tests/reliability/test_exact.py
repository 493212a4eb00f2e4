import numpy as np
import pytest
from boards import board, rasch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

import analysis
from analysis.reliability.exact import exact_agreement


@pytest.mark.parametrize(
    ("b", "c", "items", "size", "expected"),
    [(100, 60, 448, 25, 0.727389), (30, 10, 200, 10, 0.639135), (1500, 1200, 12032, 250, 0.780898)],
)
def test_worked_values(b, c, items, size, expected):
    assert exact_agreement(b, c, items, size)[0] == pytest.approx(expected, abs=5e-7)


@given(st.integers(1, 400), st.integers(0, 400), st.integers(0, 300), st.floats(0, 1))
def test_matches_scipy(b, c, concordant, share):
    items = b + c + concordant
    size = max(1, round(share * items))
    m = np.arange(1, b + c + 1)
    expected = hypergeom.pmf(m, items, b + c, size) @ hypergeom.sf(m // 2, b + c, b, m)
    assert exact_agreement(b, c, items, size)[0] == pytest.approx(expected, abs=1e-9)


def test_matches_the_simulation():
    scores, sizes = rasch(60, 300), [10, 50, 200]
    exact = analysis.compute_exact(scores, sizes=sizes).table
    found = analysis.study(scores, methods="random", sizes=sizes, trials=1500, cache=False).table
    assert found["agreement"].tolist() == pytest.approx(exact["agreement"].tolist(), abs=0.005)
    assert found["mdad"].tolist() == pytest.approx(exact["mdad"].tolist(), rel=0.04)


def test_items_needed_is_the_first_size_that_suffices():
    scores = rasch(60, 300)
    needed = analysis.compute_exact(scores).items_needed(5)
    before, at = analysis.compute_exact(scores, sizes=[needed - 1, needed]).table["mdad"]
    assert at <= 5 < before


def test_graded_scores_are_unsupported():
    with pytest.raises(analysis.Unsupported, match="0 or 1"):
        analysis.compute_exact(board(np.full((3, 20), 0.5)))


@pytest.mark.parametrize("gap", [0.01, 1, 4, 12, 40, 99])
def test_items_needed_is_where_the_mdad_comes_within_the_gap(gap):
    exact = analysis.compute_exact(rasch(30, 70), sizes=range(1, 70))
    mdads, needed = [np.inf, *exact.table["mdad"], 0], exact.items_needed(gap)
    assert mdads[needed] <= gap < mdads[needed - 1]
