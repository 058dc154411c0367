"""What stands in for SciPy and orjson in a browser gives what they give."""

import json

import numpy as np
import pytest
import scipy.special
from scipy.optimize import isotonic_regression

from calib_core._util import special, stand_ins

SIZES = np.concatenate([np.geomspace(1e-300, 1e300, 241), np.linspace(0.01, 40, 800), [0, np.inf]])
REALS = np.concatenate([SIZES, -SIZES, [np.nan]])
SMALL = np.concatenate([np.geomspace(1e-300, 0.5, 400), np.linspace(0, 0.5, 101), 0.5 - np.geomspace(1e-15, 0.1, 30)])
CHANCES = np.concatenate([SMALL, 1 - SMALL, [-0.1, 1.1, np.nan]])


def test_there_is_one_for_each():
    assert set(special.__all__) <= set(vars(stand_ins))


@pytest.mark.parametrize(
    ("name", "x"),
    [
        *((name, REALS) for name in ("erf", "erfc", "erfcx", "expit", "ndtr", "log_ndtr")),
        ("gamma", np.concatenate([SIZES, -np.linspace(0.25, 20, 80)])),
        ("logit", CHANCES),
        ("ndtri", CHANCES),
        ("erfinv", np.concatenate([CHANCES, -CHANCES])),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_function_to_its_far_tails(name, x):
    ours, theirs = getattr(stand_ins, name), getattr(scipy.special, name)
    np.testing.assert_allclose(ours(x), theirs(x), rtol=5e-13, atol=1e-305)
    assert isinstance(ours(0.3), float) and ours([[0.3]]).shape == (1, 1)


@pytest.mark.parametrize("df", [2.001, 3, 4.5, 30, 250, 1e4, 1e6, 1e9])
def test_students_t(df):
    t = np.concatenate([SIZES[SIZES < 1e100], -SIZES[SIZES < 1e100], [np.inf, -np.inf]])
    np.testing.assert_allclose(stand_ins.stdtr(df, t), scipy.special.stdtr(df, t), rtol=1e-9, atol=1e-290)
    p = np.array([0, 1e-30, 1e-12, 1e-4, 0.1, 0.4, 0.499, 0.5, 0.7, 0.975, 1 - 1e-9, 1])
    np.testing.assert_allclose(scipy.special.stdtr(df, stand_ins.stdtrit(df, p)), p, rtol=1e-9)
    assert stand_ins.poch(df / 2, 0.5) == pytest.approx(scipy.special.poch(df / 2, 0.5), rel=1e-11)


@pytest.mark.parametrize("seed", range(5))
def test_the_blocks_of_an_isotonic_regression(seed):
    rng = np.random.default_rng(seed)
    y, weights = rng.normal(size=200) + np.linspace(0, 3 * seed, 200), rng.random(200)
    assert stand_ins.isotonic_regression(y, weights).blocks == isotonic_regression(y, weights=weights).blocks.tolist()


def test_json():
    content = {'NaN " η': [np.array([1e-300, np.nan, -np.inf]), np.float64(0.1), np.int64(3), "Infinity", np.inf, True]}
    assert json.loads(stand_ins.to_json(content)) == json.loads(special.to_json(content))
