"""What programs and stored links rely on. Lines may be added here; changing one breaks a user."""

import inspect
import json
import re
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest

import calib_core as cc
from calib_core.app.navigation.sitemap import PAGES
from calib_core.cli import main

FLAGS = {
    "": "--port --host --no-browser --course",
    "publish": "--course --no-python",
    "figure": "--chart --no-marker",
    "report": "--threshold --param --weighted --json --html --compare --labels --prediction --bound --abstain-cost",
    "train": "--outcome --gamma --weight --loss --lambda --json --label --cost --positive --features --splits --scores "
    "--labels --prediction",
}
REPORT_KEYS = (
    "loss formula params threshold calibrated basis reason witness calibrated_at convex order notes eps nu psi "
    "labels prediction recoverable proper link_basis link_reason link strong_properness abstaining ranking"
)
TRAIN_KEYS = "loss gamma lambda rows features objective profit profit_all acted_on converged local notes held_out"
HELD_OUT_KEYS = "name mean spread tied_with_best profits notes"
LECTURE = "lecture=0 slide=0 hide=0 tried= tried.p.*"
LOSS = f"{LECTURE} neg= p.* span.* labels=auto prediction=auto"
MAILING = f"{LOSS} q.* loss=logistic losses=hinge;;squared;;exponential;;logistic gamma=2 df=3 s=0.8 seed=0"
# A link leaves defaults out, so each default is part of the format.
LINKS = {
    "": f"{LOSS} loss=hinge gamma=0.5 weighted=0 eta=0.75 uneven=0 rho=2 compare= scaled=0 r=0.01 tab=main "
    "check_quantity=psi claim= q.* cut=0 flips=none flip=0.2 flip_pos=0.3 flip_neg=0.1 bounded=0 bound=1 axis=auto "
    "symbols=1 t= wrong_sign=1",
    "probabilities": f"{LOSS} loss=focal compare=logistic eta=0.85 tab=main q.*",
    "costs": f"{MAILING} sigma=1 noise=gaussian x=0.7 spread=constant power=1 n=300 r=0.1 log=0 "
    "layers=envelope;;A;;B tab=main residuals=",
    "bound": f"{LOSS} loss=hinge gamma=0.5 weighted=0 points=0.25:0.1,0.25:0.4,0.25:0.7,0.25:0.95 f.* eps=0.5 "
    "step=10 beta=1 setting=plain sigma=1 tab=break rows=",
    "training": f"{MAILING} sigma=2 noise=lognormal boundary=straight n=2000 lam=0.01 round=20 data=rand act_cost=200 "
    "features= splits=5 boost=0 tab=linear own_cost=",
    "lessons": f"{LECTURE} lesson= s.*",
    "classes": f"{LOSS} loss=hinge rule=max p1=0.45 p2=0.35 tab=main",
    "abstaining": f"{LOSS} loss=logistic cost=0.2 band= centre= eta=0.7 tab=main",
    "ranking": f"{LOSS} loss=hinge eta1=0.4 eta2=0.45 eta3=0.55 mass1=1 mass2=1 mass3=1 tab=main",
    "decks": f"{LECTURE} deck= s.*",
    "exercises": f"{LECTURE} exercise=hinge-risk answer= hints=0 solution=0 terms=2",
}


def released():
    module = None
    for line in (Path(__file__).parent / "released.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            module = import_module(f"calib_core.{line.strip('[]')}".removesuffix(".index"))
        elif line and not line.startswith("#"):
            yield module, line


def written(parameter):
    mark = {parameter.KEYWORD_ONLY: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind, "")
    if parameter.default is parameter.empty:
        return mark + parameter.name
    is_plain = parameter.default is None or isinstance(parameter.default, bool | int | float | str | tuple)
    return f"{mark}{parameter.name}={repr(parameter.default) if is_plain else '...'}"


def accepts_every_old_call(function, pinned):
    """Whether the pinned parameters keep their names, places and defaults, and all new ones are optional."""
    now = [written(each) for each in inspect.signature(function).parameters.values() if not each.name.startswith("_")]
    placed = [each for each in pinned if not each.startswith("*")]
    added = [each for each in now if each not in pinned]
    kept = now[: len(placed)] == placed and set(pinned) <= set(now)
    return kept and all("=" in each or each.startswith("**") for each in added)


@pytest.mark.parametrize(("module", "line"), list(released()), ids=lambda it: getattr(it, "__name__", None))
def test_released_names_and_parameters(module, line):
    name, bracket, parameters = line.removesuffix(")").partition("(")
    holder, *path = module, *name.split(".")
    assert module is not cc or path[0] in cc.__all__
    if bracket:
        assert accepts_every_old_call(reduce(getattr, path, holder), re.findall(r"[^, ]+", parameters))
    else:
        owner = reduce(getattr, path[:-1], holder)
        assert hasattr(owner, path[-1]) or path[-1] in inspect.get_annotations(owner)


@pytest.mark.parametrize(
    "changed",
    [
        lambda epsilon, seed=0: None,
        lambda eps, seed=1: None,
        lambda eps, seed: None,
        lambda eps, *, seed=0: None,
        lambda eps, n=1, seed=0: None,
        lambda eps, seed=0, *, n: None,
    ],
)
def test_a_change_that_breaks_a_call_is_noticed(changed):
    assert accepts_every_old_call(lambda eps, seed=0, n=1, *, draft=False: None, ["eps", "seed=0"])
    assert not accepts_every_old_call(changed, ["eps", "seed=0"])


@pytest.mark.parametrize("command", FLAGS)
def test_flags(command, capsys):
    with pytest.raises(SystemExit):
        main([*command.split(), "--help"])
    assert set(FLAGS[command].split()) <= set(re.findall(r"--[\w-]+", capsys.readouterr().out))


def test_json_keys(capsys, tmp_path):
    main(["report", "perceptron", "--json"])
    report = json.loads(capsys.readouterr().out)
    assert set(REPORT_KEYS.split()) <= set(report)
    assert {"eta", "score"} <= set(report["witness"])

    data = tmp_path / "gifts.csv"
    data.write_text("x,z\n" + "".join(f"{row / 2},{row % 7}\n" for row in range(40)))
    main(["train", str(data), "--outcome", "z", "--gamma", "3", "--splits", "2", "--json"])
    trained = json.loads(capsys.readouterr().out)
    assert set(TRAIN_KEYS.split()) <= set(trained)
    assert set(HELD_OUT_KEYS.split()) <= set(trained["held_out"][0])


def test_routes():
    assert {*LINKS, "reference"} <= set(PAGES)


@pytest.mark.parametrize("path", LINKS)
def test_url_keys_and_their_defaults(path):
    kind = PAGES[path].view
    keys = {
        f"{codec.prefix}*" if codec.prefix else f"{name}={codec.write(getattr(kind(), name))}"
        for name, codec in kind._codecs().items()
    }
    assert keys == set(LINKS[path].split())
