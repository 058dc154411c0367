"""What stands around a table, and what one column may say about another."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calib_core._util.errors import InputError
from calib_core.data.dataset import make_dataset
from calib_core.data.table import read_table

ROWS = "34,12\n51,0\n28,7\n45,3\n"
AROUND = {
    "comments": "# Exported in May\n# ages, and gifts\nage,gift\n" + ROWS,
    "a comment as wide as the table": "# made by, the desk\nage,gift\n" + ROWS,
    "a comment between rows": "age,gift\n" + ROWS.replace("28", "# second wave\n28"),
    "R, with commas": '"age","gift"\n' + "".join(f'"{at}",{row}\n' for at, row in enumerate(ROWS.split(), 1)),
    "R, with spaces": '"age" "gift"\n' + "".join(f'"r{at}" {row}\n' for at, row in enumerate(ROWS.split())),
    "a survey": 'age,gift\nHow old are you?,How much?\n"{""ImportId"":""Q1""}","{""ImportId"":""Q2""}"\n' + ROWS,
    "numbered questions": "age,gift\n1. How old are you?,2. What did you give?\n" + ROWS,
    "a comment with a quotation mark": '# export, "final\nage,gift\n' + ROWS,
    "units": "age,gift\nyears,CHF\n" + ROWS,
}
AROUND["R, with spaces"] = AROUND["R, with spaces"].replace(",", " ")


@pytest.mark.parametrize("text", AROUND.values(), ids=AROUND)
def test_what_stands_around_the_rows(text):
    table = read_table(text.encode())
    assert {name: column.tolist() for name, column in table.values.items()} == {
        "age": [34, 51, 28, 45],
        "gift": [12, 0, 7, 3],
    }


@pytest.mark.parametrize(
    "other",
    [
        ("01.2024", "02.2024", "11.2023"),
        ("1.5", "1.10", "2.1"),
        ("2024.01", "2024.02", "2024.03"),
        ("1.3.", "2.3.", "9.4."),
        ("250.1", "401.9", "272.4"),
        ("2024.37", "2024.38", "2.61"),
        ("2,1", "0,1", "3"),
    ],
)
def test_codes_do_not_say_what_a_point_means(other):
    rows = zip(other, ("1.234", "7", "2.501"), strict=True)
    table = read_table(("other;gift\n" + "".join(f"{one};{gift}\n" for one, gift in rows)).encode())
    with pytest.raises(InputError, match="decimal mark or a thousands separator"):
        table.usable("gift")


@pytest.mark.parametrize(
    "other", [("1,2", "3", "2,3"), ("1,2,3", "1,4", "2"), ("10,12", "4", "3,11"), ("2,1", "0,1", "3")]
)
def test_lists_do_not_say_what_a_comma_means(other):
    rows = zip(other, ("1.125", "12.250", "2.000"), strict=True)
    table = read_table(("other,gift\n" + "".join(f'"{one}",{gift}\n' for one, gift in rows)).encode())
    assert table.usable("gift").tolist() == [1.125, 12.25, 2]


@pytest.mark.parametrize(
    ("name", "cells", "flaw"), [("old", "1,2,oops,4", "cannot be read"), ("7", "1,5,2,4", "by a number")]
)
def test_an_odd_column_is_left_out_unless_it_is_chosen(name, cells, flaw):
    rows = zip(cells.split(","), ROWS.split(), strict=True)
    table = read_table((f"{name},age,gift\n" + "".join(f"{cell},{row}\n" for cell, row in rows)).encode())
    data = make_dataset(table, gamma=5, outcome="gift")
    assert data.features == ("age",)
    assert f"{flaw}, and was left out" in data.notes[0]
    assert name in table.faults or make_dataset(table, gamma=5, outcome="gift", features=[name]).features == (name,)


def test_a_mark_that_another_column_shows_is_noted():
    table = read_table(b"share;gift\n0,25;1,250\n112,5;7,125\n")
    assert table.values["gift"].tolist() == [1.25, 7.125]
    assert table.notes == ("In column “gift”, “1,250” on line 2 was read with a decimal mark.",)


def test_a_line_that_is_not_there_cannot_be_skipped():
    with pytest.raises(InputError, match="Line 9 is no row"):
        read_table(b"x,z\n1,2\n", skip=[9])


@pytest.mark.parametrize("name", ["customerid", "Kundennummer", "reference"])
def test_a_numeric_key_may_recur(name):
    keys = [5000 + 7 * min(at, 48) for at in range(50)]
    text = f"age,{name},gift\n" + "".join(f"{20 + at % 9},{key},{at % 4}\n" for at, key in enumerate(keys))
    assert read_table(text.encode()).identifiers == {name: list(map(str, keys))}


def test_columns_of_one_name_are_told_apart():
    assert read_table(b"x,x,z\n1,2,3\n").columns == ("x (column 1)", "x (column 2)", "z")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    "towns", [("東京都千代田区", "大阪府大阪市北区"), ("Москва", "Санкт-Петербург"), ("😀", "Genève")]
)
def test_any_script_in_unicode(encoding, towns):
    text = "町名,寄付\n" + "".join(f"{towns[at % 2]},{at % 7}\n" for at in range(30))
    table = read_table(text.encode(encoding))
    assert (table.columns, set(table.values["町名"].levels)) == (("町名", "寄付"), set(towns))


def test_one_western_letter_late_in_a_long_file():
    text = "town,gift\n" + "Bern,1\nChur,2\n" * 30_000 + "Genève,3\n"
    for encoding in ("cp1252", "utf-8"):
        assert read_table(text.encode(encoding)).values["town"].levels == ("Bern", "Chur", "Genève")


ODD_CELLS = ['"', '""', '"a', 'a"', '"a,b"', '"a\nb"', '"\n"', "#", "# x", "", "Total", "5'", "x"]


@given(st.lists(st.lists(st.sampled_from([*ODD_CELLS, *"1234567"]), min_size=1, max_size=4), max_size=5), st.data())
def test_every_line_is_data_or_skipped_or_the_file_is_refused(odd_rows, data):
    rows = [[str(20 + at), str(at % 4), "ok"] for at in range(6)]
    for row in odd_rows:
        rows.insert(data.draw(st.integers(1, len(rows))), ["31", "7", row[0]] if len(row) == 1 else row)
    lines = "\n".join(["age,gift,note", *map(",".join, rows)]).split("\n")
    try:
        table = read_table("\n".join(lines).encode())
    except InputError:
        return
    told = {1, *table.lines.tolist(), *(each.line for each in table.skipped)}
    for number, line in enumerate(lines, 1):
        if number not in told and line.strip('," '):
            assert not re.match(r"\d+,\d+,", line)
            assert any("runs over several lines" in note for note in table.notes)


@pytest.mark.parametrize(
    "rows", ['1,2,"\n3,4,"\n', '1,",2\n3,",4\n', '",1,2\n\n",3,4\n', '1,2,"\n3,4,x\n', '1,2,"a\n3,4,"b"\n']
)
def test_a_ditto_mark_swallows_no_row(rows):
    with pytest.raises(InputError, match="Line 3 opens a quotation mark"):
        read_table(f"a,b,c\n5,6,7\n{rows}8,9,10\n".encode())


def test_a_last_row_that_holds_only_a_quoted_line_break_is_blank():
    assert read_table(b'age,gift\n20,1\n21,3\n"\n",\n').lines.tolist() == [2, 3]


def test_an_address_over_two_lines_is_one_cell():
    table = read_table(b'gift,address\n0,"Ann Smith\n12, High Street"\n5,Bern\n')
    assert table.lines.tolist() == [2, 4] and "runs over several lines" in table.notes[0]
