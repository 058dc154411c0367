"""Python that reproduces each page's view. Text is put in as `repr`, so it stays a string."""

EXPLORER = """\
import numpy as np
import calib_core as cc

eta, gamma = {view.eta!r}, {view.gamma!r}
for loss in [{losses}]:
    cal = cc.calibrate(loss{form}, threshold=gamma)
    print(loss.name, cal.verdict.calibrated, cal.verdict.reason)
    print("C*, C-, H, t*:", cal.optimal_risk(eta), cal.wrong_sign_risk(eta), cal.gap(eta), cal.minimizer(eta))
    print("nu, psi:", cal.nu(cal.eps(eta)), cal.psi(cal.eps(eta)))
    print("most regret:", cal.regret_bound({view.r!r}))

    # The curves.
    t, etas, eps = np.linspace(-3, 3, 201), np.linspace(0, 1, 201), np.linspace(0, cal.max_eps, 201)
    risk, gap, nu, psi = cal.conditional_risk(eta, t), cal.gap(etas), cal.nu(eps), cal.psi(eps)
"""

COSTS = """\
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

THEOREM = """\
import calib_core as cc

cal = cc.calibrate({loss}, threshold={view.gamma!r})
problem = cal.problem(eta={eta!r}, mass={mass!r})
scores = {scores!r}
print(problem.regrets(scores))
print(problem.risks(scores))
print(problem.chain(scores))
"""

SEQUENCE = """\
import calib_core as cc

cal = cc.calibrate({loss}, threshold={view.gamma!r})
problem = cc.even_spread(cal)
scores = cc.stubborn_sequence(problem)
print(problem.regrets(scores[{view.step!r}]))
"""

RATES = """\
import numpy as np
import calib_core as cc

beta = {view.beta!r}
problem = cc.low_noise({loss}, beta, sigma={sigma!r})
r = problem.bound.curve.scale * np.array([1e-8, 1e-6])
for regret in problem.bound.regret_bound(r), cc.low_noise_bound(problem.bound, r, beta), problem.frontier.inverse(r):
    print("slope:", np.log(regret[1] / regret[0]) / np.log(r[1] / r[0]))
"""

TOWN = """\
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

BOOSTING = """
from calib_core.training.boosting import fit_boosting

fit = fit_boosting(x, z, town.gamma, loss, rounds={rounds!r}, seed={view.seed!r})
print("boosting", bound.problem.regrets(fit.staged_scores(GRID)[{view.round!r}]))
"""

LEARNING_CURVES = """\
import calib_core as cc
from calib_core.training.town import Town
from calib_core.training.trials import SIZES, learning_curves

cases = [({view.town!r}, loss) for loss in [{losses}]]
for (town, loss), curve in zip(cases, learning_curves(cases, seed={view.seed!r}, lam={view.lam!r})):
    print(loss.name, SIZES, curve.regret.mean(axis=0), curve.bound.mean(axis=0))
"""

REAL_DATA = """\
import calib_core as cc
from calib_core.training.comparison import compare_methods
from calib_core.training.dataset import make_dataset
from calib_core.training.rand import rand_table

# For a file of your own, use calib_core.training.table.read_table(path).
dataset = make_dataset(rand_table(), outcome="meddol", gamma={view.act_cost!r}, features={features!r})
losses = [{losses}]
comparison = compare_methods(dataset, losses, {view.lam!r}, {view.splits!r}, {view.seed!r}, boosting={view.boost!r})
for method in comparison.methods:
    print(method.name, method.mean, method.spread, method.tied_with_best)
"""
