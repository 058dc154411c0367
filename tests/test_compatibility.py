"""What programs and stored links rely on. Lines may be added here; changing one breaks a user."""

import inspect
import re

import pytest

import calib_core as cc
from calib_core.cli import main
from calib_core.views.bound import Bound
from calib_core.views.costs import Costs
from calib_core.views.exercises import Exercises
from calib_core.views.explorer import Explorer
from calib_core.views.lessons import Lessons
from calib_core.views.training import Training

ARGUMENTS = {
    "Loss.parse": "text params",
    "Loss.from_sides": "positive negative params",
    "Loss.from_margin": "function name",
    "Loss.from_function": "function name",
    "Loss.__call__": "self y t",
    "Loss.cost_weighted": "self threshold",
    "Loss.uneven_margin": "self threshold rho",
    "Loss.normalised": "self",
    "calibrate": "loss threshold",
    "Calibration.conditional_risk": "self eta t",
    **{f"Calibration.{name}": "self eta" for name in ("optimal_risk", "wrong_sign_risk", "minimizer", "gap")},
    **{f"{kind}.{name}": "self eps" for kind in ("Calibration", "CostBound") for name in ("nu", "psi")},
    **{f"{kind}.regret_bound": "self r" for kind in ("Calibration", "CostBound")},
    "Calibration.witness": "self eps",
    "Calibration.problem": "self eta mass",
    **{f"Problem.{name}": "self scores" for name in ("regrets", "risks", "chain")},
    "biconjugate": "x y",
    **dict.fromkeys(("calibrated_threshold", "convexity", "zhang_condition"), "loss"),
    "check_formula": "cal quantity text",
    "noise": "family sigma power",
    "CostModel": "h noise gamma mass",
    "CostModel.sample": "self n seed",
    "cost_bound": "loss model",
    **dict.fromkeys(("variance_envelope", "guarantee_a", "guarantee_b"), "loss sigma eps"),
    "guarantee": "bound kind",
    "to_label_and_cost": "z gamma",
    "to_outcome": "y cost gamma",
    "low_noise_bound": "bound r beta k",
    "Mailing": "family sigma gamma shape spread power",
    "even_spread": "cal",
    "stubborn_sequence": "problem allowances",
    "low_noise": "loss beta sigma",
}
FLAGS = {
    "": "--port --host --no-browser",
    "report": "--threshold --param --weighted --json --html --compare",
    "train": "--outcome --gamma --weight --loss --lambda --json --label --cost --features --splits --scores",
}
LOSS = "neg= p.* span.* lecture=0 slide=0 hide=0"
MAILING = f"{LOSS} q.* loss=logistic losses=hinge;;squared;;exponential;;logistic gamma=2 df=3 s=0.8 seed=0"
# A link leaves defaults out, so each default is part of the format.
LINKS = {
    (Explorer, ""): f"{LOSS} loss=hinge gamma=0.5 weighted=0 eta=0.75 uneven=0 rho=2 compare= scaled=0 r=0.01 tab=main "
    "check_quantity=psi claim= q.*",
    (Costs, "costs"): f"{MAILING} sigma=1 noise=gaussian x=0.7 spread=constant power=1 n=300 r=0.1 log=0 "
    "layers=envelope;;A;;B tab=main",
    (Bound, "bound"): f"{LOSS} loss=hinge gamma=0.5 weighted=0 points=0.25:0.1,0.25:0.4,0.25:0.7,0.25:0.95 f.* eps=0.5 "
    "step=10 beta=1 setting=plain sigma=1 tab=break",
    (
        Training,
        "training",
    ): f"{MAILING} sigma=2 noise=lognormal boundary=straight n=2000 lam=0.01 round=20 act_cost=200 "
    "features= splits=5 boost=0 tab=linear",
    (Lessons, "lessons"): "lecture=0 slide=0 hide=0 lesson= s.*",
    (Exercises, "exercises"): "lecture=0 slide=0 hide=0 exercise=hinge-risk answer= hints=0 solution=0 terms=2",
}


@pytest.mark.parametrize("name", ARGUMENTS)
def test_public_arguments(name):
    target = cc
    for part in name.split("."):
        target = getattr(target, part)
    assert name.split(".")[0] in cc.__all__
    assert " ".join(inspect.signature(target).parameters).startswith(ARGUMENTS[name])


@pytest.mark.parametrize("command", FLAGS)
def test_flags(command, capsys):
    with pytest.raises(SystemExit):
        main([*command.split(), "--help"])
    assert set(FLAGS[command].split()) <= set(re.findall(r"--[\w-]+", capsys.readouterr().out))


@pytest.mark.parametrize(("kind", "path"), LINKS)
def test_url_keys_and_their_defaults(kind, path):
    keys = {
        f"{codec.prefix}*" if codec.prefix else f"{name}={codec.write(getattr(kind(), name))}"
        for name, codec in kind._codecs().items()
    }
    assert (kind.path(), keys) == (path, set(LINKS[kind, path].split()))
