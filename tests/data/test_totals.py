"""Seeded sheets whose totals are known, and seeded tables that have none."""

import numpy as np
import pytest

from calib_core._util.errors import InputError
from calib_core.data.dataset import make_dataset
from calib_core.data.table import read_table

TOWNS = ["Aarau", "Basel", "Bern", "Chur", "Genf", "Luzern", "Sitten", "Thun", "Zug", "Zürich", "Olten", "Biel"]
HEADER = ["donor", "town", "age", "earlier", "gift"]
LABELS = {
    "English": "{} Total",
    "German": "{} Ergebnis",
    "French": "Total {}",
    "Japanese": "{} 集計",
    "a word": "Insgesamt",
    "the group's name": "{}",
    "none": "",
}


class Total(list):
    pass


def donors(rng, size, groups):
    towns = sorted(rng.choice(TOWNS[:groups], size))
    gifts = np.where(rng.random(size) < rng.choice([0.3, 0.6, 1]), rng.gamma(2, 12, size), 0).round(rng.choice([0, 2]))
    ages = [int(age) if rng.random() > 0.05 else "" for age in rng.integers(18, 90, size)]
    return [[f"D{at}", towns[at], ages[at], int(rng.poisson(3)), float(gifts[at])] for at in range(size)]


def total(rows, label, columns=(4,), how=np.sum):
    cells = Total(["", label, "", "", ""])
    for at in columns:
        cells[at] = round(float(how([row[at] for row in rows if row[at] != ""])), 2)
    return cells


def with_subtotals(rows, label, on_top=False, **kind):
    sheet = []
    for town in dict.fromkeys(row[1] for row in rows):
        group = [row for row in rows if row[1] == town]
        line = total(group, label.format(town), **kind)
        sheet += [line, *group] if on_top else [*group, line]
    return sheet


def read(sheet, header=HEADER, **choices):
    return read_table("".join(",".join(map(str, row)) + "\n" for row in [header, *sheet]).encode(), **choices)


def found(sheet):
    """The lines that are totals, those that were skipped as such, and those that were asked about."""
    table = read(sheet)
    asked = {each.line for each in table.doubtful}
    truth = {line for line, row in enumerate(sheet, start=2) if isinstance(row, Total)}
    return truth, {each.line for each in table.skipped} - asked, asked


@pytest.mark.parametrize("label", LABELS.values(), ids=LABELS)
@pytest.mark.parametrize("how", [np.sum, np.mean])
@pytest.mark.parametrize("has_grand_total", [False, True])
def test_subtotals_among_600_donors_are_skipped(label, how, has_grand_total):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        rows, kind = donors(rng, 600, rng.integers(3, 13)), {"how": how, "columns": [(4,), (3, 4), (2, 3, 4)][seed]}
        sheet = with_subtotals(rows, label, **kind) + [total(rows, "Gesamtergebnis", **kind)] * has_grand_total
        truth, skipped, asked = found(sheet)
        assert (skipped, asked) == (truth, set())


@pytest.mark.parametrize("label", ["Total", "Insgesamt", "合計", ""])
@pytest.mark.parametrize("size", [8, 40, 600])
@pytest.mark.parametrize("how", [np.sum, np.mean])
def test_one_closing_total_is_never_read_as_a_person(label, size, how):
    for seed in range(4):
        rows = donors(np.random.default_rng(seed), size, 4)
        truth, skipped, asked = found([*rows, total(rows, label, (3, 4), how)])
        assert skipped | asked == truth
        assert how is np.mean or not asked


@pytest.mark.parametrize("seed", range(4))
def test_totals_above_their_rows(seed):
    rows = donors(np.random.default_rng(seed), 200, 5)
    for sheet in (with_subtotals(rows, "{}", on_top=True), [total(rows, "All", (3, 4)), *rows]):
        truth, skipped, asked = found(sheet)
        assert skipped | asked == truth


@pytest.mark.parametrize("seed", range(4))
def test_nested_totals(seed):
    rows, sheet = donors(np.random.default_rng(seed), 300, 12), []
    for region, towns in enumerate(np.split(np.sort(TOWNS), 3)):
        part = [row for row in rows if row[1] in towns]
        sheet += [*with_subtotals(part, "{} Total"), total(part, f"Region {region}")]
    truth, skipped, asked = found([*sheet, total(rows, "Schweiz")])
    assert (skipped, asked) == (truth, set())


@pytest.mark.parametrize("seed", range(4))
def test_a_block_of_statistics_under_the_table(seed):
    rows = donors(np.random.default_rng(seed), 80, 3)
    closing = {"Summe": np.sum, "Mittel": np.mean, "Anzahl": len, "Höchstwert": np.max}
    truth, skipped, asked = found(rows + [total(rows, label, (3, 4), how) for label, how in closing.items()])
    assert skipped | asked == truth


@pytest.mark.parametrize("seed", range(6))
def test_totals_that_are_out_of_date_or_stand_apart_are_asked_about(seed):
    rows = donors(np.random.default_rng(seed), 200, 4)
    subtotals = [row for row in with_subtotals(rows, "{}") if isinstance(row, Total)]
    stale = [Total([*row[:4], row[4] * 1.07]) if isinstance(row, Total) else row for row in with_subtotals(rows, "{}")]
    for sheet in ([*rows[9:], total(rows, "Insgesamt")], stale, rows + subtotals, [*rows, *subtotals, total(rows, "")]):
        truth, skipped, asked = found(sheet)
        assert skipped | asked == truth


def test_a_closing_block_without_a_sum_is_asked_about():
    rows = donors(np.random.default_rng(0), 60, 4)
    truth, _, asked = found(rows + [total(rows, how.__name__, how=how) for how in (np.min, np.median, np.max)])
    assert asked == truth


def test_totals_stay_skipped_when_a_row_that_they_count_is_skipped():
    sheet = with_subtotals(donors(np.random.default_rng(1), 12, 3), "{}")
    truth, skipped, asked = found(sheet)
    assert (skipped, asked) == (truth, set())
    assert read(sheet, skip=[2, 3]).row_count == 10


@pytest.mark.parametrize("label", ["Median", "Max", "Höchstwert", "中央値", "90th percentile"])
@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize("size", [6, 200])
def test_a_last_row_with_gaps_and_a_label_of_its_own_is_never_data(label, place, size):
    rows = donors(np.random.default_rng(size), size, 2)
    truth, skipped, asked = found([*rows, Total([label, "", "", "", 3.5] if place else ["", label, "", "", 3.5])])
    assert skipped | asked == truth


@pytest.mark.parametrize("label", ["Median", "Max"])
def test_a_closing_statistic_without_gaps(label):
    rows = [["Ann", 30, 5], ["Bob", 31, 7], ["Cy", 45, 0], ["Di", 33, 2], ["Ed", 52, 11]]
    assert [each.line for each in read([*rows, [label, 33, 5.5]], ["who", "age", "gift"]).doubtful] == [7]


@pytest.mark.parametrize("label", LABELS.values(), ids=LABELS)
def test_subtotals_of_a_filtered_sheet_are_never_data(label):
    rows = donors(np.random.default_rng(2), 200, 8)
    hidden = [Total([*row[:4], row[4] * 0.8]) if isinstance(row, Total) else row for row in with_subtotals(rows, label)]
    truth, skipped, asked = found(hidden)
    assert skipped | asked == truth


def test_a_missing_value_in_an_ordinary_row_needs_no_question():
    for seed in range(60):
        rng = np.random.default_rng(seed)
        rows = donors(rng, rng.choice([30, 300]), 3)
        for row in (rows[0], rows[-1], rows[17]):
            row[rng.integers(4)] = ""
        assert read(rows).skipped == ()


NAMED = [
    [f"{first} {last}", TOWNS[at % 3], 20 + at * 7 % 40, at * 5 % 13]
    for at, (first, last) in enumerate(zip(TOWNS, TOWNS[::-1], strict=True))
]


@pytest.mark.parametrize(
    ("closing", "is_data"),
    [
        ([["Overall", "", "", 33.5]], False),
        ([["Average", "", 47.2, 3.3], ["Target", "", "", 500]], False),
        ([[name, "-", 7, 3] for name in ("count", "mean", "std", "min", "25%", "50%", "75%", "max")], False),
        ([["Max Meier", "Bern", 44, 0]], True),
        ([["Ann Lee", "Bern", "", 4]], True),
    ],
)
def test_what_closes_a_list_of_names(closing, is_data):
    assert read(NAMED + closing, ["name", "town", "age", "gift"]).row_count == len(NAMED) + is_data * len(closing)


@pytest.mark.parametrize("label", ["Razem", "{}計", ""])
def test_a_doubt_about_one_subtotal_covers_the_others(label):
    rows = donors(np.random.default_rng(3), 16, 4)
    stale = [Total([*row[:4], row[4] + 40]) if isinstance(row, Total) else row for row in with_subtotals(rows, label)]
    truth, skipped, asked = found(stale)
    assert skipped | asked == truth


def test_a_last_row_rated_average_is_data_even_with_a_gap():
    sheet = [["good", 30, 5], ["average", 41, 0], ["poor", 52, 20], ["average", 33, 7], ["average", "", 50]]
    assert read(sheet, ["rating", "age", "gift"]).skipped == ()


def plain_table(rng):
    size = int(rng.choice([4, 6, 12, 30, 100, 400]))
    kinds = [
        lambda: rng.integers(0, 2, size),
        lambda: rng.poisson(rng.choice([0.3, 2, 20]), size),
        lambda: rng.integers(1, 6, size),
        lambda: np.arange(size) + rng.integers(2),
        lambda: rng.normal(size=size).round(rng.integers(1, 4)),
        lambda: np.where(rng.random(size) < 0.3, rng.choice([5, 10, 20, 25, 50, 100], size), 0),
        lambda: [f"{gift:.2f}" for gift in rng.choice([0, 5, 10, 15, 20, 25, 7.5, 12.25], size)],
        lambda: np.sort(rng.lognormal(2, 1.5, size).round(2)),
        lambda: np.cumsum(rng.integers(0, 9, size)),
        lambda: np.sort(rng.choice(TOWNS, size)),
        lambda: rng.choice(["good", "average", "poor"], size),
        lambda: [f"P{at}" for at in range(size)],
    ]
    columns = [kinds[rng.integers(9)](), *(kinds[at]() for at in rng.integers(len(kinds), size=rng.integers(1, 7)))]
    gappy = [np.where(rng.random(size) < rng.choice([0, 0, 0.03, 0.3]), "", np.array(it, str)) for it in columns[1:]]
    return [f"c{at}" for at in range(len(columns))], list(zip(columns[0], *gappy, strict=True))


def test_ordinary_rows_are_not_taken_for_totals():
    skipped = asked = 0
    for seed in range(400):
        header, rows = plain_table(np.random.default_rng(seed))
        table = read(rows, header)
        asked += bool(table.doubtful)
        skipped += len(table.skipped) > len(table.doubtful)
    assert skipped == 0
    assert asked <= 8


def test_a_table_that_repeats_itself_has_no_totals():
    for seed in range(150):
        rng = np.random.default_rng(seed)
        period = [[town, *rng.integers(0, 5, 1 + seed % 2)] for town in TOWNS[: rng.integers(2, 6)]]
        assert read(period * 40, ["town", "a", "b"][: len(period[0])]).skipped == ()


def test_a_doubtful_line_must_be_settled_before_training():
    sheet = [["D1", "Bern", 30, 1, 5], ["D2", "Bern", 41, 0, 0], ["", "Total", "", "", 17], ["D3", "Zug", 52, 2, 9]]
    with pytest.raises(InputError, match=r"cannot tell whether line 4 \(“Total”\)"):
        make_dataset(read(sheet), gamma=1, outcome="gift")
    assert make_dataset(read(sheet, keep=[4]), gamma=1, outcome="gift").z.tolist() == [5, 0, 17, 9]
    assert make_dataset(read(sheet, skip=[4]), gamma=1, outcome="gift").z.tolist() == [5, 0, 9]


def test_a_sure_total_can_be_kept():
    rows = donors(np.random.default_rng(0), 20, 2)
    sheet = [*rows, total(rows, "Total")]
    assert (read(sheet).row_count, read(sheet, keep=[22]).row_count) == (20, 21)
