"""Whether 1.200 is a little over one or a thousand and more, where its own column leaves that open."""

import re

from calib_core.data.columns import Column

_MONTH = re.compile(r"(0?[1-9]|1[0-2])\.(19|20)\d\d")
# A month, a day, a time of day or a version. Each has a point in any country.
_DOTTED_CODE = re.compile(r"(?!0\.)\d\d?\.([0-5]?\d|(19|20)\d\d)|(19|20)\d\d\.[01]?\d|[0-3]?\d\.[01]?\d\.")
_ANY_CODE = re.compile(rf"[1-9]\d{{0,3}}\.\d\d?|{_DOTTED_CODE.pattern}")
_PAIR = re.compile(r"(0|[1-9]\d?),(?!\1$)(0|[1-9]\d?)")


def settle(columns: list[Column], separator: str, given: str | None) -> tuple[str, ...]:
    """Takes months and lists as text. Gives each ambiguous column its mark or None, and returns their names."""
    for column in columns:
        if column.has_numbers and _holds_months(column):
            column.take_as_text()
    numeric = [column for column in columns if column.has_numbers]
    dotted = any("." in shape for column in numeric for shape, _ in column.forms.values())
    with_commas = [column for column in numeric if column.marks == {","}]
    if given == "." or (not given and dotted and separator == ","):
        for column in with_commas:
            if _may_be_codes(column, separator):
                column.take_as_text()
    undecided = [column for column in numeric if not column.marks and column.ambiguous.any()]
    # A workbook stores numbers without a mark, so they say nothing of those that someone typed as text.
    witnesses = [each for each in numeric if undecided and separator and each.has_numbers and len(each.marks) == 1]
    seen = {mark for each in witnesses if not _may_be_codes(each, separator) for mark in each.marks}
    for column in undecided:
        signs = (seen or {"."}) if separator == "," else seen | _by_its_zeros(column)
        column.mark = given or (min(signs) if len(signs) == 1 else None)
        column.is_mark_assumed = not given and (separator != "," or bool(with_commas))
    return tuple(column.name for column in undecided)


def _holds_months(column: Column) -> bool:
    # The shapes rule most columns out before any cell is looked at.
    fits = all(shape in ("9.9999", "99.9999") for shape, _ in column.forms.values())
    return fits and all(map(_MONTH.fullmatch, column.cells(column.is_number)))


def _may_be_codes(column: Column, separator: str) -> bool:
    """Whether each cell that shows the column's mark could be something other than a number, such as the list 1,2."""
    cells = column.cells(column.shaped(lambda _, form: form.marks != ".,"))
    if column.marks == {","}:
        return all(map(_PAIR.fullmatch, cells))
    # Semicolons mostly come with decimal commas, so there a point needs more: a unit, a sign or a leading zero.
    return all(map((_ANY_CODE if separator == ";" else _DOTTED_CODE).fullmatch, cells))


def _by_its_zeros(column: Column) -> set[str]:
    """A program that writes 950 would write 1.2, and one that writes 1.200 would write 950.000. So that is 1200."""
    if not column.shaped(lambda shape, form: shape[form.digits] == "999").any():
        return set()
    padded = (re.search(r"([.,])\d\d0", cell) for cell in column.cells(column.ambiguous))
    return {"," if found[1] == "." else "." for found in padded if found}
