import math

import numpy as np
import pytest

from calib_core.app.views.wording.quoting import apart, equals, rounded_down, rounded_inward, rounded_up
from calib_core.figures.chart import in_full
from tests.app.views.claims.oracle import exact

RANDOM = np.random.default_rng(0)
VALUES = (10 ** RANDOM.uniform(-30, 30, 400) * RANDOM.choice([-1, 1], 400)).tolist()


def number(text):
    return float(text.replace(",", ""))


def test_a_bound_is_rounded_outward_and_no_further_than_needed():
    for value in VALUES:
        assert 0 <= number(rounded_up(value)) - value <= 5e-3 * abs(value)
        assert 0 <= value - number(rounded_down(value)) <= 1e-2 * abs(value)


def test_rounding_error_is_not_rounded_outward():
    assert (rounded_up(0.1 + 0.2), rounded_down(0.7 - 0.4), rounded_up(0.0)) == ("0.3", "0.3", "0")
    assert rounded_up(math.inf) == "+∞"


def test_a_range_is_quoted_from_inside_however_narrow():
    random = np.random.default_rng(1)
    for low, width in zip(random.random(400), 10 ** random.uniform(-11, 0, 400), strict=True):
        first, last = map(number, rounded_inward(low, low + width))
        assert low <= first < last <= low + width
        assert last - first > 0.7 * width


def test_an_equals_sign_stands_only_before_the_value_itself():
    for value in [*np.random.default_rng(2).random(200).tolist(), 1 / 3, 0.37, 0.5 + 1e-10, 1e-12]:
        sign, text = equals(value, 0.5).split()
        assert (sign == "=") == math.isclose(exact(text), value, rel_tol=1e-13)
        assert exact(text) != 0.5
        assert exact(text) == pytest.approx(value, rel=1e-3)


def test_given_numbers_keep_their_digits():
    assert (in_full(0.999999), in_full(0.012345), apart(0.99996, 1, digits=3)) == ("0.999999", "0.012345", "0.99996")
