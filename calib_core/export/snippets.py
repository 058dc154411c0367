"""Python that reproduces each page's view. Text is put in as `repr`, so it stays a string."""

import re

from calib_core.app.views.abstaining import Abstaining
from calib_core.app.views.bound import Bound
from calib_core.app.views.classes import Classes
from calib_core.app.views.costs import Costs
from calib_core.app.views.explorer import Explorer, is_scalable
from calib_core.app.views.loss_choice import LossChoice
from calib_core.app.views.probabilities import Probabilities
from calib_core.app.views.ranking import ThreeItems
from calib_core.app.views.training import ROUNDS, Training

_EXPLORER = """\
import numpy as np
import calib_core as cc

eta, gamma, score = {view.eta!r}, {view.gamma!r}, {view.score_slider.value!r}
for loss in [{losses}]:
{cut}    cal = cc.calibrate(loss{form}, threshold=gamma)
    print(loss.name, cal.verdict.calibrated, cal.verdict.reason)
    print("C*, C-, H, t*:", cal.optimal_risk(eta), cal.wrong_sign_risk(eta), cal.gap(eta), cal.minimizer(eta))
    at_score = cal.conditional_risk(eta, score)
    print("C(eta, t), excess:", at_score, at_score - cal.optimal_risk(eta))
{in_p}    print("nu, psi:", cal.nu(cal.eps(eta)), cal.psi(cal.eps(eta)))
    print("most regret:", cal.regret_bound({view.r!r}))

    # The curves.
    t, etas, eps = np.linspace(-3, 3, 201), np.linspace(0, 1, 201), np.linspace(0, cal.max_eps, 201)
    risk, gap, nu, psi = cal.conditional_risk(eta, t), cal.gap(etas), cal.nu(eps), cal.psi(eps)
"""

_CUT = """\
    loss = loss{form}
    cut = cc.link(loss).cut(gamma)  # None if no cut helps
"""

_IN_P = """\
    print("p*:", 1 / (1 + np.exp(-cal.minimizer(eta))))
"""

_PROBABILITIES = """\
import numpy as np
import calib_core as cc

eta = {view.eta!r}
for loss in [{losses}]:
    link = cc.link(loss)
    print(loss.name, cc.calibrate(loss).verdict.calibrated, link.recoverable, link.proper, link.reason)
    print("best score, reported p, weight:", link.score(eta), link.reported(eta), link.weight(eta))
    print("strong properness:", link.strong_properness)
    print("output - eta:", link.reported(eta) - eta)

    # The curves.
    etas, t = np.linspace(0.005, 0.995, 199), np.linspace(-4, 4, 201)
    reliability, weight, inverse = link.reported(etas), link.weight(etas), link.probability(t)
"""

_CLASSES = """\
import numpy as np
import calib_core as cc

p = {p!r}
for rule in {rules!r}:
    three = cc.multiclass({loss}, rule)
    print(rule, three.verdict.calibrated, three.verdict.reason)
    print("class risks, H, best scores:", three.class_risks(p), three.gap(p), three.minimizer(p))

    # The curves.
    eps = np.linspace(0, 1, 21)
    nu, psi = three.nu(eps), three.psi(eps)
"""

_ABSTAINING = """\
import numpy as np
import calib_core as cc

eta = {view.eta!r}
found = cc.abstain({loss}, cost={view.cost!r}, band={view.cuts!r})
print(found.verdict.calibrated, found.verdict.reason, "The band that works:", found.working_band)
print("action risks, H:", found.action_risks(eta), found.gap(eta))

# The curves.
etas, eps = np.linspace(0, 1, 201), np.linspace(0, 1, 201)
gap, nu, psi = found.gap(etas), found.nu(eps), found.psi(eps)
"""

_RANKING = """\
import numpy as np
import calib_core as cc

eta, mass = {view.eta!r}, {view.mass!r}
pairs = cc.ranking({loss})
print(pairs.verdict.consistent, pairs.verdict.reason)
scores = pairs.minimizer(eta, mass)  # in the right order, if that does as well
print("best scores, H:", scores, pairs.gap(eta, mass), pairs.regrets(eta, scores, mass))
print("what each pair wants:", pairs.best_differences(eta))
if pairs.adds_up:
    print("most AUC regret on pairs:", pairs.regret_bound(0.01))
if not pairs.classifier_obstacle:
    print("most AUC regret of a classifier:", pairs.classifier_bound(0.01, np.average(eta, weights=mass)))
"""

_CORRECTION = """\
import calib_core as cc
from scipy.special import logit

link = cc.link({loss})
outputs = [0.3, 0.5, 0.7]  # your model's; if they are scores, leave out logit
eta = link.probability(logit(outputs))  # NaN for an output that is best for no η
print(eta)
"""

_COSTS = """\
import numpy as np
import calib_core as cc

mailing = cc.{mailing!r}
x, z = mailing.draw(n={view.n!r}, seed={view.seed!r})
person = mailing.people(np.array([{view.x!r}]))
print("h - gamma, E|Z - gamma|:", person.stake[0], person.eta_pos[0] + person.eta_neg[0])
print("eta_pos, eta_neg:", person.eta_pos[0], person.eta_neg[0])
for loss in [{losses}]:
    bound = cc.cost_bound(loss, mailing.model)
    print(bound.loss.name, "most regret:", bound.regret_bound({view.r!r}))

    # The curve.
    eps = np.linspace(0, bound.max_eps, 201)
    psi = bound.psi(eps)
"""

_THEOREM = """\
import calib_core as cc

cal = cc.calibrate({loss}, threshold={view.gamma!r})
problem = cal.problem(eta={eta!r}, mass={mass!r})
scores = {scores!r}
print(problem.regrets(scores))
print(problem.risks(scores))
print(problem.chain(scores))
"""

_SEQUENCE = """\
import calib_core as cc

cal = cc.calibrate({loss}, threshold={view.gamma!r})
problem = cc.even_spread(cal)
scores = cc.stubborn_sequence(problem)
print(problem.regrets(scores[{view.step!r}]))
"""

_RATES = """\
import numpy as np
import calib_core as cc

beta = {view.beta!r}
problem = cc.low_noise({loss}, beta, sigma={sigma!r})
r = problem.bound.curve.scale * np.array([1e-8, 1e-6])
for regret in problem.bound.regret_bound(r), cc.low_noise_bound(problem.bound, r, beta), problem.frontier.inverse(r):
    print("slope:", np.log(regret[1] / regret[0]) / np.log(r[1] / r[0]))
"""

_TOWN = """\
import calib_core as cc
from calib_core.training.linear import fit_linear
from calib_core.training.town import GRID, Town

loss, town = {loss}, {view.town!r}
bound = cc.cost_bound(loss, town.model)
x, z = town.draw(n={view.n!r}, seed={view.seed!r})
labels, costs = cc.to_label_and_cost(z, town.gamma)
for name, outcome in ("linear", z), ("ignoring costs", town.gamma + labels):
    fit = fit_linear(x, outcome, town.gamma, loss, lam={view.lam!r})
    print(name, bound.problem.regrets(fit.score(GRID)))
"""

_BOOSTING = """
from calib_core.training.boosting import fit_boosting

fit = fit_boosting(x, z, town.gamma, loss, rounds={rounds!r}, seed={view.seed!r})
print("boosting", bound.problem.regrets(fit.staged_scores(GRID)[{view.round!r}]))
"""

_LEARNING_CURVES = """\
import calib_core as cc
from calib_core.training.town import Town
from calib_core.training.trials import SIZES, learning_curves

cases = [({view.town!r}, loss) for loss in [{losses}]]
for (town, loss), curve in zip(cases, learning_curves(cases, seed={view.seed!r}, lam={view.lam!r})):
    print(loss.name, SIZES, curve.regret.mean(axis=0), curve.bound.mean(axis=0))
"""

_REAL_DATA = """\
import calib_core as cc
from calib_core.training.comparison import compare_methods
from calib_core.data.dataset import make_dataset
from calib_core.data.rand import rand_table

# For a file of your own, use calib_core.data.table.read_table(path).
dataset = make_dataset(rand_table(), outcome="meddol", gamma={view.act_cost!r}, features={features!r})
losses = [{losses}]
comparison = compare_methods(dataset, losses, {view.lam!r}, {view.splits!r}, {view.seed!r}, boosting={view.boost!r})
for method in comparison.methods:
    print(method.name, method.mean, method.spread, method.tied_with_best)
"""


def explorer(view: Explorer) -> str:
    codes = [_chosen_loss(view), *(f"cc.Loss.parse({loss.source!r})" for loss in view.listed_losses)]
    codes = [
        f"{code}.normalised()" if view.scaled and is_scalable(loss) else code
        for code, loss in zip(codes, view.plain_losses, strict=True)
    ]
    form = ".cost_weighted(gamma)" if view.weighted else ""
    if view.uneven:
        form = f".uneven_margin(gamma, rho={view.rho!r})"
    if view.bounded:
        form += f".bounded({view.bound!r})"
    if view.flips != "none":
        form += f".with_label_noise{view.flip_chances!r}"
    cut, form = (_CUT.format(form=form), ".with_cut(cut or 0)") if view.cut else ("", form)
    in_p = _IN_P if view.in_p else ""
    return _EXPLORER.format(view=view, losses=", ".join(codes), cut=cut, form=form, in_p=in_p)


def probabilities(view: Probabilities) -> str:
    codes = [_chosen_loss(view), *(f"cc.Loss.parse({loss.source!r})" for loss in view.losses[1:])]
    return _PROBABILITIES.format(view=view, losses=", ".join(codes))


def classes(view: Classes) -> str:
    rules = view.charts() if view.tab == "rules" else [view.rule]
    return _CLASSES.format(p=view.p.tolist(), rules=list(rules), loss=_chosen_loss(view))


def abstaining(view: Abstaining) -> str:
    return _ABSTAINING.format(view=view, loss=_chosen_loss(view))


def ranking(view: ThreeItems) -> str:
    return _RANKING.format(view=view, loss=_chosen_loss(view))


def correction(view: Probabilities) -> str:
    """From the outputs of a model that was trained with the chosen loss, to η."""
    return _CORRECTION.format(loss=_chosen_loss(view))


def costs(view: Costs) -> str:
    losses = [_chosen_loss(view) if loss.name == view.chosen.name else repr(loss.source) for loss in view.compared]
    return _COSTS.format(view=view, mailing=view.mailing, losses=", ".join(losses))


def bound(view: Bound) -> str:
    loss = _chosen_loss(view)
    if view.tab == "rates":
        return _RATES.format(view=view, loss=loss, sigma=view.sigma if view.setting == "costs" else None)
    if view.weighted:
        loss += f".cost_weighted({view.gamma!r})"
    if view.tab == "consistency":
        return _SEQUENCE.format(view=view, loss=loss)
    mass, eta = map(list, zip(*view.points, strict=True))
    return _THEOREM.format(view=view, loss=loss, mass=mass, eta=eta, scores=view.score_values.tolist())


def training(view: Training) -> str | None:
    """None for a visitor's own file, which the program would not have."""
    if view.data == "own" and view.tab == "real":
        return None
    loss = _chosen_loss(view)
    losses = ", ".join([loss, *(f"cc.Loss.parse({text!r})" for text in view.settings.losses[1:])])
    template = {"real": _REAL_DATA, "curves": _LEARNING_CURVES, "boosting": _TOWN + _BOOSTING}.get(view.tab, _TOWN)
    return template.format(view=view, loss=loss, losses=losses, features=list(view.features) or None, rounds=ROUNDS)


def _chosen_loss(view: LossChoice) -> str:
    loss = view.chosen
    options = f", params={dict(loss.params)!r}" if loss.params else ""
    if loss.typed and loss.typed.bound is not None:
        options += f", bound={loss.typed.bound!r}"
    if view.neg:
        return f"cc.Loss.from_sides({view.loss!r}, {view.neg!r}{options})"
    choices = {"labels": view.labels, "prediction": view.prediction}
    options += "".join(f", {name}={value!r}" for name, value in choices.items() if value != "auto")
    quoted = (
        f'"""{view.loss}\n"""' if "\n" in view.loss and not re.search(r'"""|[\\\0\r]', view.loss) else repr(view.loss)
    )
    return f"cc.Loss.parse({quoted}{options})"
