import numpy as np
import pytest

import calib_core as cc
from tests.sample_losses import reference


@pytest.mark.parametrize("case", reference("losses"), ids=lambda case: case["name"])
def test_reference_case(case):
    cal = cc.calibrate(case["formula"], case["threshold"])
    np.testing.assert_allclose(cal.nu(case["eps"]), case["nu"], rtol=0, atol=case["nu_tolerance"])
    np.testing.assert_allclose(cal.psi(case["eps"]), case["psi"], rtol=0, atol=case["psi_tolerance"])
    assert cal.verdict.calibrated is case["calibrated"]


@pytest.mark.parametrize("case", reference("losses"), ids=lambda case: case["name"])
def test_reference_case_as_a_black_box(case):
    cal = cc.calibrate(cc.Loss.from_function(cc.Loss.parse(case["formula"])), case["threshold"])
    np.testing.assert_allclose(cal.nu(case["eps"]), case["nu"], rtol=0, atol=case["nu_tolerance"])
    np.testing.assert_allclose(cal.psi(case["eps"]), case["psi"], rtol=0, atol=case["psi_tolerance"])
    assert (cal.verdict.calibrated, cal.verdict.basis) == (case["calibrated"], "numerical")


@pytest.mark.parametrize("case", reference("typed_losses"), ids=lambda case: case["text"][:40])
def test_typed_loss(case):
    if "refuse" in case:
        with pytest.raises(cc.InputError):
            cc.Loss.parse(case["text"])
        return
    loss = cc.Loss.parse(case["text"], case.get("params"))
    np.testing.assert_allclose(loss(1, case["t"]), case["positive"], rtol=1e-12, atol=1e-15)
    np.testing.assert_allclose(loss(-1, case["t"]), case["negative"], rtol=1e-12, atol=1e-15)
