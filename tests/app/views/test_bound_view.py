import pytest

from calib_core.app.views.bound import Bound
from calib_core.app.views.panel import Panel


@pytest.mark.parametrize(
    ("view", "words"),
    [
        (Bound(gamma=0.3, eps=0.3).meeting_the_bound(), "is met: the regret is 0.3, and ψ of it is 0 = 0,"),
        (Bound(loss="squared", eps=0).meeting_the_bound(), "is met"),
        (Bound(loss="squared", points=((1, 0.5002),), scores=(("1", -0.0005),)), "holds"),
    ],
)
def test_the_headline_claims_equality_only_where_it_holds(view, words):
    assert words in Panel(view).scene().headline


def test_slack_is_put_down_to_its_cause():
    assert "infinite" in Bound(loss="1/(1 + log(1 + max(a, 0)))").meeting_the_bound().witness_note


def test_an_action_on_a_row_finds_the_point_that_it_was_for():
    removed = Bound().acted("remove point", "4").acted("add point", "").acted("remove point", "4")
    assert [eta for _, eta in removed.points] == [0.1, 0.4, 0.7, 0.5]
    typed = Bound().acted("remove point", "1").acted("preset", "Close calls").acted("cell 2 eta", "0.33")
    assert [eta for _, eta in typed.points] == [0.33, 0.55, 0.6]
