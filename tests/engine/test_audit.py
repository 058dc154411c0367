"""The net under the scan, tried on half-lines that have been damaged on purpose."""

from dataclasses import replace

import numpy as np
import pytest

import calib_core as cc
from calib_core.engine import infimum
from calib_core.engine.audit import audited

W = np.linspace(0.05, 0.95, 19)
TWO_WELLS = "min(1 + 4*(a - 1)^2, 0.2 + 4*(a - 6)^2, 3)"


def least(line):
    return line.least(W, 1 - W)[1]


@pytest.mark.parametrize("name", [entry.name for entry in cc.CATALOG])
def test_a_sound_scan_passes_untouched(name):
    line = cc.Loss.parse(name).curve.right
    assert audited(line) is line


def test_a_missed_well_is_repaired():
    line = cc.Loss.parse(TWO_WELLS).curve.right
    table, kept = line.table, np.abs(line.table.u - 6) > 3
    blind = replace(line, table=replace(table, u=table.u[kept], pos=table.pos[kept], neg=table.neg[kept]))
    assert (least(blind) - least(line)).max() > 0.5
    mended = audited(blind)
    assert mended.fault is None
    np.testing.assert_allclose(least(mended), least(line), rtol=0, atol=1e-12)


def too_low(line):
    return replace(line, table=replace(line.table, pos=line.table.pos - 0.01))


def test_a_risk_that_no_score_has_is_a_fault():
    assert "does not have the risk" in audited(too_low(cc.Loss.parse("hinge").curve.right)).fault


def test_a_fault_overrules_a_proof(monkeypatch):
    scan = infimum.scan
    monkeypatch.setattr(infimum, "scan", lambda *args: too_low(scan(*args)))
    verdict = cc.calibrate("max(0, 1.0625 - a) + 0*a").verdict
    assert (verdict.calibrated, verdict.basis) == (None, "undecided")
    assert "A check against the loss itself failed" in verdict.reason
    assert "Theorem 3" in verdict.reason
