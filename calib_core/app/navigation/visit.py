"""One visitor's way through the app: a value, and what each action makes of it.

The browser keeps the last visit that it was told of, and sends it back with every action that has had no answer.
So the actions are applied in order, and a server that has just restarted needs to remember nothing.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple, Self
from urllib.parse import parse_qsl, urlencode

from calib_core._util.errors import InputError
from calib_core.app.navigation.sitemap import VIEWS
from calib_core.app.runtime.limits import UnfinishedError
from calib_core.app.runtime.pools import PICTURES
from calib_core.app.views import lost_plus
from calib_core.app.views.examples import example_called
from calib_core.app.views.loss_choice import FORMULA_BOXES, LossChoice
from calib_core.app.views.mailing_choice import MailingChoice
from calib_core.app.views.panel import View
from calib_core.app.views.state import FieldError
from calib_core.losses import catalog

_LOSS_KEYS = ("loss", "neg", "labels", "prediction")


class Action(NamedTuple):
    """One use of the control `name` on `page`. `label` is what the visitor knows it as; `typed` marks a text box.

    Typing 0.2 for ε on /bound is `Action("bound", "eps", "0.2", "Regret ε", typed=True)`. Besides a view's own
    (see `View.acted`), there are "go", to `page` as it was left; "open", to `page` with the query `value`;
    "start again"; "example", by its title; "recall", for the progress that the browser has kept; and "forget".
    """

    page: str
    name: str
    value: str = ""
    label: str = ""
    typed: bool = False


class Refusal(NamedTuple):
    """Why an action was not applied. What was typed stays in its box for as long as the value in use is `over`."""

    action: Action
    message: str
    pointer: str | None = None
    over: str = ""


@dataclass(frozen=True)
class Visit:
    """Where a visitor is, and all that they would miss if it were lost.

    queries: for each page seen, its query as last left.
    carried: the query of the loss last chosen, which the pages in `owed` take on when they are next gone to.
    work: a student's answers, which no link holds.
    notes: remarks on the last action.

    >>> Visit().after(Action("", "eta", "0.9")).after(Action("", "pick", "squared")).address
    '?loss=squared&eta=0.9'
    """

    page: str = ""
    queries: Mapping[str, str] = field(default_factory=dict)
    carried: str = ""
    owed: tuple[str, ...] = ()
    work: Mapping[str, str] = field(default_factory=dict)
    refusals: tuple[Refusal, ...] = ()
    notes: tuple[str, ...] = ()

    def packed(self) -> dict[str, Any]:
        """The visit in a form that JSON can hold."""
        return asdict(self)

    @classmethod
    def unpacked(cls, packed: Mapping[str, Any]) -> Self:
        refusals = tuple(Refusal(Action(*action), *rest) for action, *rest in packed["refusals"])
        return cls(**{**packed, "owed": tuple(packed["owed"]), "refusals": refusals, "notes": tuple(packed["notes"])})

    @property
    def address(self) -> str:
        """The link to what is shown, relative to the app's root."""
        query = self.queries.get(self.page)
        return f"{self.page}?{query}" if query else self.page

    def view(self, page: str) -> tuple[View, list[str]]:
        """A page's state, and what was wrong with its link."""
        view, notes = VIEWS[page].from_link(self._query(page))
        return replace(view, work=self.work), notes

    def refusal(self, name: str) -> Refusal | None:
        """The refusal that stands for this control of the present page."""
        return next((each for each in self.refusals if each.action[:2] == (self.page, name)), None)

    def after(self, action: Action) -> Self:
        """The visit after one more action. One that cannot be applied leaves a refusal, and changes nothing else."""
        visit = replace(self, notes=(), refusals=tuple(each for each in self.refusals if each.action.typed))
        if action.name == "recall":
            return replace(self, work=dict(parse_qsl(action.value)) | dict(self.work))._resumed(self.page, True)
        if action.name == "forget":
            return replace(visit, work={}, queries={**self.queries, "exercises": ""})
        if action.name == "go":
            return visit._gone_to(action.page)._resumed(action.page, action.page not in self.queries)
        if action.name == "open":
            return visit._opened(action.page, action.value)._resumed(action.page, False)
        if action.name == "start again":  # It must not compute anything: it is the way out of a page that is too slow.
            return replace(visit._opened(action.page, ""), carried="", owed=())
        if action.page not in VIEWS:
            return visit
        visit, over = visit._withdrawing(action.page, action.name), ""
        try:
            before = visit.view(action.page)[0]
            over = before.entry(action.name) if action.typed else ""
            return visit._changed(action, before)
        except (InputError, UnfinishedError) as error:
            return visit.refusing(action, error, over)

    def refusing(self, action: Action, error: Exception, over: str = "") -> Self:
        cause = error.cause if isinstance(error, FieldError) else str(error)
        pointer = error.pointer if isinstance(error, InputError) else None
        others = self._withdrawing(action.page, action.name).refusals
        return replace(self, refusals=(*others, Refusal(action, cause, pointer, over)))

    @PICTURES.runs()
    def _changed(self, action: Action, before: View) -> Self:
        page, is_example = action.page, action.name == "example"
        if is_example:
            view = example_called(action.value, type(before)).loaded_over(before)
        else:
            view = before.acted(action.name, action.value)
        view.check_fields()
        view.check()
        # Moving a slider is no sign that a doubted formula is right, so its note stays.
        doubted = before.doubted_formulas(self._query(page))
        query = lost_plus.vouching(view.to_query(), [text for text in view.formulas() if text not in doubted])
        visit = replace(self._with_query(page, query), work={**self.work, **view.work})
        visit = visit._with_refusals_after(action, view)
        if not isinstance(view, LossChoice) or not isinstance(before, LossChoice):
            return visit
        if action.name in FORMULA_BOXES:
            visit = replace(visit, notes=tuple(before.values_given_up(view)))
        if all(getattr(view, key) == getattr(before, key) for key in (*_LOSS_KEYS, "params")):
            return visit
        # Where several losses are drawn, looking at a named one in detail does not give up the one that was typed.
        if isinstance(view, MailingChoice) and (is_example or (view.chosen.entry and self._carries_a_formula)):
            return visit
        return visit._carrying(page, {"loss": view.loss} | query)

    def _with_refusals_after(self, action: Action, view: View) -> Self:
        """Refused typing stays with its control, unless the action has put something else there."""
        visit = self._withdrawing(action.page)
        if action.name == "example":
            return visit
        for refusal in (each for each in self.refusals if each.action.page == action.page):
            name = refusal.action.name
            if view.clears(name, action.name) or view.entry(name) != refusal.over:
                continue
            if action.name == "remove point":  # Trying it again gives a message with the point's new number.
                visit = visit.after(refusal.action)
            else:
                visit = replace(visit, refusals=(*visit.refusals, refusal))
        return visit

    def _resumed(self, page: str, is_arrival: bool) -> Self:
        """With a student's kept answers, and on arrival at the place where they left off."""
        if page not in ("lessons", "exercises") or not self.work:
            return self
        try:
            before = self.view(page)[0]
            view = before.resumed(is_arrival and not self.queries.get(page))
        except (InputError, UnfinishedError):  # The page will say what is wrong.
            return self
        return replace(self if view == before else self._with_query(page, view.to_query()), work=view.work)

    def _gone_to(self, page: str) -> Self:
        visit = replace(self, page=page, owed=tuple(each for each in self.owed if each != page))
        if page not in self.owed:
            return visit
        left, carried = self._query(page), dict(parse_qsl(self.carried))
        query = {key: value for key, value in left.items() if not _names_the_loss(key)} | carried
        query[lost_plus.KEY] = ".".join(each.get(lost_plus.KEY, "") for each in (left, carried))
        view = VIEWS[page].from_query(query)[0]
        meant = [text for text in view.formulas() if text not in view.doubted_formulas(query)]
        visit = visit._withdrawing(page, *FORMULA_BOXES)
        return visit._with_query(page, lost_plus.vouching(view.to_query(), meant))

    def _opened(self, page: str, query: str) -> Self:
        owed = tuple(each for each in self.owed if each != page)
        visit = replace(self._withdrawing(page), page=page, owed=owed)
        visit = replace(visit, queries={**self.queries, page: query})
        named = issubclass(VIEWS.get(page, View), LossChoice) and any(map(_names_the_loss, visit._query(page)))
        if not named:
            # Back to before a loss was chosen here: the other pages are not to take it on either.
            undone = page == self.page and any(map(_names_the_loss, self._query(page)))
            return replace(visit, carried="", owed=()) if undone else visit
        view = VIEWS[page].from_query(visit._query(page))[0]
        return visit._carrying(page, {"loss": view.entry("loss")} | visit._query(page))

    def _query(self, page: str) -> dict[str, str]:
        return dict(parse_qsl(self.queries.get(page, ""), keep_blank_values=True))

    def _with_query(self, page: str, query: Mapping[str, str]) -> Self:
        return replace(self, queries={**self.queries, page: urlencode(query)})

    def _withdrawing(self, page: str, *names: str) -> Self:
        """Without the refusals of these controls, or of all on the page if none is named."""

        def goes(action: Action) -> bool:
            return action.page == page and (action.name in names or not names)

        return replace(self, refusals=tuple(each for each in self.refusals if not goes(each.action)))

    def _carrying(self, page: str, query: Mapping[str, str]) -> Self:
        loss = {key: value for key, value in query.items() if _names_the_loss(key) or key == lost_plus.KEY}
        owed = tuple(path for path, kind in VIEWS.items() if issubclass(kind, LossChoice) and path != page)
        return replace(self, carried=urlencode(loss), owed=owed)

    @property
    def _carries_a_formula(self) -> bool:
        return bool(self.carried) and not catalog.find(dict(parse_qsl(self.carried)).get("loss", ""))


def _names_the_loss(key: str) -> bool:
    return key in _LOSS_KEYS or key.startswith(("p.", "span."))
