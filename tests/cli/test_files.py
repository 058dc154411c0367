import csv
import json
from pathlib import Path

import pytest

from calib_core.cli import main

FOLDER = Path(__file__).parents[1] / "reference/files"
CASES = json.loads((FOLDER / "expected.json").read_text("utf-8"))["cases"]
# What a refusal must name, and the option that settles it.
ASKED = {
    "last_median.csv": ["line 8 (“Median”)", "--skip-lines", "8"],
    "ditto_marks.csv": ["Line 3 opens a quotation mark"],
    "filtered_subtotals.xlsx": ["and 5 more"],
}
GIFTS = ["--outcome", "gift", "--gamma", "2"]


@pytest.fixture
def train(tmp_path, capsys):
    """Runs `calib train` on a text, and gives its facts or its refusal."""

    def run(text, *arguments):
        (tmp_path / "rows.csv").write_text(text, "utf-8")
        status = main(["train", str(tmp_path / "rows.csv"), *arguments, "--json"])
        printed = capsys.readouterr()
        return printed.err if status == 2 else json.loads(printed.out)

    return run


@pytest.mark.parametrize("case", CASES, ids=[case["file"] for case in CASES])
def test_the_reference_files(case, capsys):
    arguments = ["train", str(FOLDER / case["file"]), *case["args"], "--json"]
    if cause := ASKED.get(case["file"]):
        assert case["may_refuse"] and main(arguments) == 2 and cause[0] in capsys.readouterr().err
        if not cause[1:]:
            return
        arguments += cause[1:]
    assert main(arguments) == 0
    facts = json.loads(capsys.readouterr().out)
    assert facts["profit_all"] == pytest.approx(case["profit_all"])
    assert case["rows"] in (None, facts["rows"])
    assert facts["objective"] == pytest.approx(case.get("objective", facts["objective"]), rel=1e-6)


@pytest.mark.parametrize("twice", [["--gamma", "3"], ["--outcome", "age"], ["--loss", "hinge", "--loss", "squared"]])
def test_an_option_given_twice_is_refused(train, twice):
    assert f"{twice[0]} is given twice" in train("age,gift\n30,0\n40,5\n", *GIFTS, *twice)


def test_a_refusal_names_the_option_that_settles_it(train):
    gave_nothing = "age,gift\n30,\n40,5\n35,\n61,9\n"
    assert "Dropped 2 rows without an outcome" in train(gave_nothing, *GIFTS)
    assert "--empty-outcome 0" in train(gave_nothing, *GIFTS)
    assert train(gave_nothing, *GIFTS, "--empty-outcome", "0")["profit_all"] == 14 - 4 * 2

    marked = "age;gift\n30;1.234\n40;1\n35;7\n"
    assert "--decimal" in train(marked, *GIFTS)
    assert train(marked, *GIFTS, "--decimal", ",")["profit_all"] == 1242 - 6
    assert train(marked, *GIFTS, "--decimal", ".")["profit_all"] == pytest.approx(9.234 - 6)

    doubtful = "town,age,gift\nBern,30,5\nBern,41,0\nTotal,,17\nZug,52,9\n"
    assert "--keep-lines 4 or --skip-lines 4" in train(doubtful, *GIFTS)
    assert [train(doubtful, *GIFTS, option, "4")["rows"] for option in ("--keep-lines", "--skip-lines")] == [4, 3]


def test_the_scores_join_to_the_sheet_and_hold_every_method(train, tmp_path):
    rows = [f"{at:04},{20 + at * 7 % 50},{'' if at == 5 else at * 7 % 50 // 10}" for at in range(40)]
    text = "\n".join(["Gifts", "id,age,gift", *rows[:3], "", ",,", *rows[3:]])
    facts = train(text, *GIFTS, "--features", "age", "--splits", "3", "--scores", str(tmp_path / "scores.csv"))
    saved = list(csv.DictReader((tmp_path / "scores.csv").read_text("utf-8-sig").splitlines()))
    lines = text.split("\n")
    assert len(saved) == 40
    for row in saved:
        key, _, gift = lines[int(row["line"]) - 1].split(",")
        assert (row["id"], row["outcome"].removesuffix(".0")) == (key, gift)
        assert (row["hinge score"] == "") == (gift == "")
    trained = [each for each in facts["held_out"] if not each["name"].startswith("acting on")]
    scored = [name.removesuffix(" score") for name in saved[0] if name.endswith(" score")]
    assert len(trained) > 1
    assert {each["name"] for each in trained} <= set(scored)
