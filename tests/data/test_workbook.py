import io
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from calib_core._util.errors import InputError
from calib_core.data import limits
from calib_core.data.table import read_table

SAVED = sorted((Path(__file__).parent / "workbooks").glob("donors.*"))
each_kind = pytest.mark.parametrize("path", SAVED, ids=[path.suffix for path in SAVED])


def workbook(*rows, change=lambda book: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book)
    book.save(file)
    return file.getvalue()


def repacked(data, changes):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, changes.get(name, bytes)(old.read(name)))
    return file.getvalue()


def cells(column):
    return [column.levels[code] for code in column.codes]


@each_kind
def test_a_sheet_as_libreoffice_saves_it(path):
    table = read_table(path)
    assert table.sheets == ("Donors", "Read me", "2023")
    assert table.columns == ("town", "donor", "last gift", "member", "share", "gift")
    assert table.values["gift"].tolist() == [1.125, 0, 1250.5, 35, 0, 12, 8]
    assert table.lines.tolist() == [4, 5, 6, 8, 9, 10, 11]
    np.testing.assert_allclose(table.values["share"], table.lines / 100)
    if path.suffix == ".ods":
        assert "merged downwards" in table.notes[1]
    else:
        assert cells(table.values["town"]) == ["Bern"] * 3 + ["Zürich"] * 4
    assert cells(table.values["last gift"])[0] == "2024-01-04"
    assert table.identifiers["donor"][:2] == ["004", "005"]
    assert ([each.line for each in table.skipped], table.doubtful) == ([1, 7, 12, 13], ())


@each_kind
def test_a_sheet_is_chosen_by_name_and_an_error_is_missing(path):
    np.testing.assert_array_equal(read_table(path, sheet=" 2023").values["gift"], [5, np.nan, 0])
    with pytest.raises(InputError, match=r"no sheet “2024”\. The sheets are “Read me”, “Donors”, “2023”"):
        read_table(path, sheet="2024")


def test_a_hidden_sheet_is_not_the_first_choice():
    def hide(book):
        shown = book.create_sheet("Shown")
        shown.append(["x", "z"])
        shown.append([3, 4])
        book.active, book.worksheets[0].sheet_state = 1, "hidden"

    assert read_table(workbook(["a", "b"], [1, 2], change=hide)).columns == ("x", "z")


def test_numbers_that_were_typed_as_text():
    table = read_table(workbook(["x", "z"], [1.234, "12,50 €"], [2.5, "3,25 €"]))
    assert (table.values["x"].tolist(), table.values["z"].tolist()) == ([1.234, 2.5], [12.5, 3.25])
    assert "thousands" in read_table(workbook(["x", "z"], [1.5, "1.200"], [2.5, "7"])).faults["z"]


def test_a_merged_amount_counts_once_and_cells_beside_the_table_are_noted():
    rows = ["who", "gift"], ["A", 50], ["B", None, None, "checked"], ["C", 7]
    table = read_table(workbook(*rows, change=lambda book: book.active.merge_cells("B2:B3")))
    np.testing.assert_array_equal(table.values["gift"], [50, np.nan, 7])
    assert "top row alone" in table.notes[0]
    assert "to the right" in table.notes[1]


def test_a_formula_without_a_saved_value_is_noted():
    table = read_table(workbook(["x", "z"], [1, "=A2*2"], [2, 5]))
    assert np.isnan(table.values["z"][0])
    assert "1 formula with an error or with no saved value" in table.notes[0]


def test_what_unpacks_past_the_limits_is_refused_unread(monkeypatch):
    plain, open_document = workbook(["x", "z"], [1, 2]), SAVED[0].read_bytes()
    padded = repacked(plain, {"xl/worksheets/sheet1.xml": lambda xml: xml + b" " * limits.MAX_BYTES})
    stray = workbook(["x", "z"], [1, 2], change=lambda book: book.active.cell(1_000_000, 16_000, 1))
    row = (
        b'<table:table-row table:number-rows-repeated="900000"><table:table-cell office:value-type="float" '
        b'office:value="1" table:number-columns-repeated="900"/></table:table-row></table:table>'
    )
    repeated = repacked(open_document, {"content.xml": lambda xml: xml.replace(b"</table:table>", row, 1)})
    monkeypatch.delattr("calib_core.data.workbook.CalamineWorkbook")
    for data, cause in [(padded, "unpacks to 110 MB"), (stray, "row 1,000,000"), (repeated, "column 900")]:
        with pytest.raises(InputError, match=cause):
            read_table(data)


def test_a_sheet_has_the_limits_of_a_text_file(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="more than 2 rows"):
        read_table(workbook(["x", "z"], [1, 2], [5, 1], [2, 9]))


@each_kind
def test_a_damaged_workbook_raises_only_input_errors(path):
    rng, whole, refused = np.random.default_rng(0), path.read_bytes(), 0
    for cut in range(60):
        data = np.frombuffer(whole, np.uint8).copy()
        data[rng.integers(8, len(data), 4)] = rng.integers(256, size=4)
        try:
            read_table(data[: len(data) // 2 if cut % 10 == 0 else None].tobytes())
        except InputError:
            refused += 1
    assert refused >= 6


def test_only_a_workbook_has_sheets():
    with pytest.raises(InputError, match="Only a workbook has sheets"):
        read_table(b"x,z\n1,2\n", sheet="Donors")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("repeated_text.xlsx", "MB of text"), ("repeated_text.ods", "MB of text"), ("many_far_cells.xlsx", "all sheets")],
)
def test_the_whole_workbook_is_limited_as_it_will_be_in_memory(name, cause, monkeypatch):
    monkeypatch.delattr("calib_core.data.workbook.CalamineWorkbook")
    with pytest.raises(InputError, match=cause):
        read_table(Path(__file__).parents[1] / "reference/files" / name)


@each_kind
def test_each_kind_counts_the_places_of_all_its_sheets(path, monkeypatch):
    monkeypatch.setattr("calib_core.data.inspection._MAX_PLACES", 2 * 2 + 13 * 7 + 4 * 2)
    assert read_table(path).row_count == 7
    monkeypatch.setattr("calib_core.data.inspection._MAX_PLACES", 13 * 7)
    with pytest.raises(InputError, match="all sheets"):
        read_table(path)
