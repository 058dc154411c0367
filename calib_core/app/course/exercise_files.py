"""Reads exercises.toml. An exercise with a mistake is left out, and the others stay."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from calib_core.app.course import folder
from calib_core.app.course.exercise_book import KINDS, Exercise, Fault
from calib_core.app.course.folder import Contents
from calib_core.app.course.front import Names, formula_for, name_for, read_front
from calib_core.app.course.tables import TomlTable, not_among

FILE = "exercises.toml"
Completer = Callable[[Exercise], Exercise | Fault]
_KEYS = "title question quantity solution hints loss params weighted answer bound sigma gamma lesson"


def read_exercises(completed: Completer) -> Contents[Exercise]:
    """The course's exercises, in order. `completed` is `Exercise.completed`, run wherever losses may be evaluated.

    >>> read_exercises(Exercise.completed).items[0].id
    'hinge-risk'
    """
    front = read_front().items[0]
    found = folder.read_if_there(FILE, lambda file, content: _parse(file, content, completed, front.losses))
    # Here, so that no page and no file can show one.
    return (
        replace(found, items=tuple(replace(it, solution="") for it in found.items))
        if front.withholds_solutions
        else found
    )


@lru_cache(maxsize=8)
def _parse(file: str, content: str, completed: Completer, names: Names) -> Contents[Exercise]:
    top, exercises = TomlTable.parse(file, content), []
    for key, values in top.values.items():
        if not isinstance(values, dict):
            top.fault(key, f"The key {key} must stand under an exercise's own heading, such as [hinge-risk].")
            continue
        table = top.table(key)
        exercise = _exercise(key, table, names)
        if table.mistakes:
            continue
        if isinstance(done := completed(exercise), Fault):
            is_elsewhere = done.key == "loss" and exercise.loss_name
            table.fault(
                done.key, f"Its loss has a mistake in course.toml. {done.cause}" if is_elsewhere else done.cause
            )
        else:
            is_unnamed = "loss" not in values and not done.is_proof and done.quantity != "eta_pos"
            exercises.append(
                replace(done, answer_line=table.line("answer"), unnamed_loss_line=is_unnamed * top.line(key))
            )
    return top.giving(*exercises)


def _exercise(key: str, table: TomlTable, names: Names) -> Exercise:
    table.allow(*_KEYS.split())
    if (quantity := table.value("quantity", str)) not in KINDS and isinstance(table.values.get("quantity"), str):
        table.fault("quantity", not_among(quantity, KINDS, "quantity"))
    params, loss = table.table("params"), table.formula("loss", Exercise.loss)
    with table.blaming("loss"):
        loss = formula_for(loss, names)
    return Exercise(
        table.value("title", str, ""),
        table.markdown("question", ""),
        quantity,
        table.markdown("solution", ""),
        tuple(table.noted("hints", hint) for hint in table.texts("hints", ())),
        loss,
        table.formula("answer", ""),
        table.value("bound", bool, False),
        table.value("sigma", float, Exercise.sigma),
        table.value("gamma", float, Exercise.gamma),
        tuple((name, params.value(name, float)) for name in params.values),
        table.value("weighted", bool, False),
        id=key,
        loss_name=name_for(loss, names),
        lesson=table.value("lesson", str, ""),
    )
