"""Links, cells and the command line read numbers alike. tests/browser/test_reading.py adds the slider boxes."""

import json

import pytest

from calib_core import InputError
from calib_core.app.views.costs import Costs
from calib_core.app.views.distribution import read_table
from calib_core.app.views.explorer import Explorer
from calib_core.cli import main
from tests.typed_numbers import READ, REFUSED

LOSS = "max(0, c - a)"


@pytest.mark.parametrize(("text", "value"), READ.items())
def test_a_number_is_read_alike_everywhere(text, value, capsys):
    assert Explorer.from_query({"p.c": text}) == (Explorer(params=(("c", value),)), [])
    assert Costs.from_query({"gamma": text}) == (Costs(gamma=value), [])
    if value > 0:
        assert read_table([[text, "0.5"]]) == ((value, 0.5),)
    if value > 0 and value.is_integer():
        assert Costs.from_query({"seed": text}) == (Costs(seed=int(value)), [])
    assert main(["report", LOSS, "--param", f"c={text}", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["params"] == {"c": value}


@pytest.mark.parametrize(("text", "cause"), REFUSED.items())
def test_a_refusal_names_the_same_cause_everywhere(text, cause, capsys):
    for key in ("p.c", "gamma", "seed"):
        view, (note,) = Costs.from_query({key: text})
        assert view == Costs()
        assert cause in note
    with pytest.raises(InputError, match=cause):
        read_table([[text, "0.5"]])
    for command in (["report", LOSS, "--param", f"c={text}"], ["train", "gifts.csv", "--splits", text]):
        assert main(command) == 2
        assert cause in capsys.readouterr().err


@pytest.mark.parametrize("text", ["inf", "Infinity", "1e999"])
def test_infinity_is_out_of_every_range(text, capsys):
    assert "not inf" in Costs.from_query({"gamma": text})[1][0]
    with pytest.raises(InputError, match="finite"):
        read_table([[text, "0.5"]])
    assert main(["report", LOSS, "--param", f"c={text}"]) == 2
    assert "finite" in capsys.readouterr().err
