import csv
import gzip
import json
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest

from calib_core.cli import main

CASES = json.loads((Path(__file__).parents[1] / "reference/training.json").read_text("utf-8"))["cases"]
BY_OUTCOME = ["--outcome", "z", "--gamma", "1"]


@pytest.fixture
def table(tmp_path):
    random = np.random.default_rng(0)
    x = random.normal(size=(120, 2))
    z = (1 + x[:, 0] + random.normal(size=120)).round(3)
    lines = [f"{a},{b},{v},{'yes' if v > 1 else 'no'},{abs(v - 1):.3f},2" for (a, b), v in zip(x, z, strict=True)]
    path = tmp_path / "rows.csv"
    path.write_text("\n".join(["a,b,z,gave,stake,w", *lines, "1,1,,,,2"]))
    return str(path)


def facts(capsys, *arguments):
    assert main(["train", *arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_defaults_reach_the_reference(tmp_path, capsys):
    (case,) = [case for case in CASES if case["outcome"] == "meddol" and case["loss"] == "hinge"]
    path = tmp_path / "rand.csv"
    path.write_bytes(gzip.decompress((files("calib_core.data") / "included/randhie_spending.csv.gz").read_bytes()))
    found = facts(capsys, str(path), "--outcome", "meddol", "--gamma", "200")
    assert found["converged"] is True
    assert found["objective"] == pytest.approx(case["objective"], rel=1e-6)
    assert found["profit"] == pytest.approx(case["profit"], rel=5e-3)
    assert found["profit_all"] == pytest.approx(case["profit_all"])


def test_a_label_and_a_cost_give_the_fit_of_the_outcome(table, capsys):
    plain = facts(capsys, table, *BY_OUTCOME, "--features", "a", "b")
    labelled = facts(capsys, table, "--label", "gave", "--cost", "stake", "--gamma", "1", "--features", "a,b")
    weighted = facts(capsys, table, *BY_OUTCOME, "--features", "a,b", "--weight", "w")
    assert labelled["objective"] == pytest.approx(plain["objective"], rel=1e-6)
    assert weighted["profit"] == pytest.approx(2 * plain["profit"])
    assert any("Dropped 1 row" in note for note in plain["notes"])


def test_text_with_a_comparison_and_scores(table, tmp_path, capsys):
    options = [table, *BY_OUTCOME, "--features", "a", "--loss", "sigmoid", "--lambda", "0.1", "--splits", "3"]
    assert main(["train", *options, "--scores", str(tmp_path / "scores.csv")]) == 0
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("λ = 0.1", "local optimum", "over 3 splits", "acting on no one", "best"))
    found = facts(capsys, *options)
    assert [len(method["profits"]) for method in found["held_out"]] == [3] * 5
    rows = list(csv.DictReader((tmp_path / "scores.csv").read_text().splitlines()))
    earned = sum(float(row["outcome"]) - 1 for row in rows if row["sigmoid decision"] == "1")
    assert earned == pytest.approx(found["profit"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--outcome", "z"], "--gamma"),
        (["--gamma", "1"], "outcome"),
        (["--outcome", "gift", "--gamma", "1"], "gift"),
        (["--outcome", "z", "--gamma", "99"], "one class"),
        ([*BY_OUTCOME, "--loss", "0/1"], "no slope"),
        ([*BY_OUTCOME, "--lambda", "-1"], "penalty"),
        ([*BY_OUTCOME, "--splits", "0"], "splits"),
        ([*BY_OUTCOME, "--scores", "{table}"], "overwrite"),
        ([*BY_OUTCOME, "--scores", "{table}/scores.csv"], "Cannot write"),
    ],
)
def test_bad_input_exits_with_one_message(table, capsys, arguments, cause):
    assert main(["train", table, *(argument.format(table=table) for argument in arguments)]) == 2
    printed = capsys.readouterr()
    assert not printed.out
    assert cause in printed.err


def test_other_commands_do_not_load_the_learners():
    code = "import sys, calib_core.cli; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2], check=False).returncode == 0
