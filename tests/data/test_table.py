import gzip

import numpy as np
import pytest

from calib_core._util.errors import InputError
from calib_core.data import limits, rand, table
from calib_core.data.limits import MAX_COLUMNS, MAX_ROWS
from calib_core.data.table import read_table

CLEAN = "town,age,gift\nZürich,34,1250.5\nBern,,0\nZürich,51,-12.25\nBern,28,35\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN,
    "semicolons": GERMAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "separator hint": "sep=;\n" + GERMAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "title": "Gifts\n\n" + CLEAN,
    "padded title": "Gifts,,\n,,\n" + CLEAN,
    "title with commas": "Gifts, by town\nMay, 2024\n" + GERMAN,
    "title as wide as the table": "Gifts, by town, in francs\n\n" + CLEAN,
    "title with a number": "Year,2024,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "spaces": CLEAN.replace(",", " ,\u00a0"),
    "total and footnotes": CLEAN + 'Total,113,"1,273.25"\n\nSource: ledger, 2024\nAmounts in francs,,\n',
    "repeated header": CLEAN.replace("Bern,28", "town,age,gift\nBern,28"),
    "row index": "".join(f"{i - 1 if i else ''},{row}\n" for i, row in enumerate(CLEAN.split())),
    "accounting": CLEAN.replace("1250.5", '"$1,250.50"').replace("-12.25", "($12.25)").replace(",0", ", $ - "),
    "euros": GERMAN.replace("1250,5", "1.250,50 €").replace("-12,25", "−12,25 €"),
    "missing spelled out": CLEAN.replace(",,", ",#N/A,"),
    "full width": CLEAN.replace("1250.5", "１２５０．５").replace("Bern,28", "Ｂｅｒｎ.,28"),
}
ENCODED = {name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")}
FILES = {name: text.encode() for name, text in SAVED.items()} | ENCODED


def column(*cells, separator=";"):
    return read_table("".join(f"{cell}{separator}k\n" for cell in ("x", *cells)).encode())


@pytest.mark.parametrize("name", FILES)
def test_a_file_as_people_save_it_reads_like_the_clean_one(name):
    read = read_table(FILES[name])
    assert (read.columns, read.numeric_columns, read.row_count) == (("town", "age", "gift"), ("age", "gift"), 4)
    np.testing.assert_array_equal(read.values["age"], [34, np.nan, 51, 28])
    assert read.values["gift"].tolist() == [1250.5, 0, -12.25, 35]
    town = read.values["town"]
    assert [town.levels[code] for code in town.codes] == ["Zürich", "Bern"] * 2


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.234", "0.125"], [1.234, 0.125]),
        (["1,234", "0,125"], [1.234, 0.125]),
        (["1.234", "2,5"], [1234, 2.5]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1 000,5", "1\u202f234"], [1000.5, 1234]),
        (["CHF 1'234.50", "5-"], [1234.5, -5]),
        (["12,34,567", "1,234"], [1234567, 1234]),
        (["1,5E-3", ",5"], [0.0015, 0.5]),
        (["5%", "12.5 %"], [0.05, 0.125]),
    ],
)
def test_numbers(cells, expected):
    assert column(*cells).values["x"].tolist() == expected


def test_the_rest_of_the_file_settles_three_digits_after_a_mark():
    assert read_table(b"x;y\n1.234;112,75\n7;3,5\n9;8,1\n").values["x"].tolist() == [1234, 7, 9]
    assert read_table(b"x;y\n1.234;0.25\n7;3\n").values["x"].tolist() == [1.234, 7]
    assert read_table(b"x;y\n1.234;8,05\n7;3\n8;oops\n").values["x"].tolist() == [1234, 7, 8]
    quoted = column('"1,234"', "7", separator=",")
    assert quoted.values["x"].tolist() == [1234, 7]
    assert "thousands separator" in quoted.notes[0]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("x,y\n1,2\n3,1,250\n5,6\n", "Line 3 has 3 cells, but the header has 2"),
        ("x,y\n1,2,5\n3,1,25\n5,6,5\n", "Line 2 has 3 cells, but the header has 2"),
        ("x,y,z\n1,2,3\n4,5,6\n7,8", "Line 4 has 2 cells"),
        ('x,y\n1,a\n2,"b\n3,c\n4,d\n', "Line 3 opens a quotation mark"),
        ("1.5,north,3\n2.5,south,4\n", "Line 1 should name the columns"),
        ("x y\n1 2\n", "only one column"),
        ("x,y\n", "no rows of data"),
        (" \n", "empty"),
        ('[{"x": 1, "y": 2}]', "JSON"),
        (b"PK\x03\x04\x14\x00", "damaged workbook.*Save the table as CSV"),
        (gzip.compress(CLEAN.encode(), mtime=0), "gzip"),
        (bytes(range(256)), "binary"),
    ],
)
def test_refusals_name_the_cause(data, message):
    with pytest.raises(InputError, match=message):
        read_table(data.encode() if isinstance(data, str) else data)


@pytest.mark.parametrize(
    ("data", "cell"), [(b"Title\n\nx,y\n1,2\n3,4O\n5,6\n", "“4O” on line 5"), (b"x,y\n1,2\n3,inf\n", "“inf” on line 3")]
)
def test_text_among_numbers_is_a_fault_of_its_column_alone(data, cell):
    read = read_table(data)
    assert read.usable("x")[:2].tolist() == [1, 3]
    assert cell in read.notes[-1]
    with pytest.raises(InputError, match=f"“y” holds numbers, but {cell}"):
        read.usable("y")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("x;y\n7;1\n1.234;2\n", "“1.234” on line 3 may have a decimal mark or a thousands"),
        ("x;y\n1.5;1\n0,125;2\n", "“1.5” on line 2.*“0,125” on line 3"),
        ("x,y\n1,2\n3,1e999\n", "“1e999” on line 3 is beyond"),
        ("x,y\n1,$2\n3,€4\n", "mixes units"),
        ("x,y\n1,2%\n3,4\n", "mixes units"),
    ],
)
def test_a_column_that_cannot_be_read_refuses_only_its_own_use(data, message):
    read = read_table(data.encode())
    (name,) = read.faults
    assert len(read.numeric_columns) == 1
    with pytest.raises(InputError, match=message):
        read.usable(name)


@pytest.mark.parametrize("end", [b"\x1a", b"\0" * 4])
def test_a_file_that_an_old_program_has_closed_or_padded(end):
    read = read_table(("town,gift\n" + "Zürich,5\nBern,0\n" * 40).encode("cp1252") + end)
    assert (read.values["town"].levels, read.row_count) == (("Bern", "Zürich"), 80)


def test_what_is_skipped_or_read_as_text_is_noted():
    assert read_table(b"x,y\n1,2\n").notes == ()
    assert "“Gifts”" in read_table(FILES["title"]).notes[0]
    assert "line 6 (“Total”)" in read_table(FILES["total and footnotes"]).notes[0]
    codes = column("1", "2", "A1", "B2", "C3")
    assert codes.numeric_columns == ()
    assert "“A1” on line 4" in codes.notes[0]


def test_a_total_is_known_by_its_sums_and_a_category_is_not_a_total():
    rows = "x,y\n" + "".join(f"{i},{2 * i}\n" for i in range(1, 7))
    assert read_table(f"{rows}21,42\n".encode()).row_count == 6
    assert read_table(f"{rows}21,41\n".encode()).row_count == 7
    assert column("average", "good", "average").row_count == 3


def test_a_quoted_cell_may_hold_separators_and_line_breaks():
    read = read_table(b'x,y,z\n1,"a,\nb",2\n3,c,4\n')
    assert read.values["y"].levels == ("a,\nb", "c")
    assert read.lines.tolist() == [2, 4]


def test_floats_survive_exactly_across_batches(tmp_path):
    values = np.random.default_rng(0).normal(size=(4_100, 2)) * [1e-7, 1e5]
    path = tmp_path / "floats.csv"
    path.write_text("x,y\n" + "".join(f"{x!r},{y!r}\n" for x, y in values.tolist()))
    np.testing.assert_array_equal(np.column_stack(list(read_table(str(path)).values.values())), values)
    with pytest.raises(InputError, match=r"Cannot read.*absent"):
        read_table(tmp_path / "absent.csv")


def test_limits(monkeypatch):
    with pytest.raises(InputError, match=f"{MAX_ROWS:,} rows"):
        read_table(b"x,y\n" + b"1,2\n" * (MAX_ROWS + 1))
    with pytest.raises(InputError, match=f"{MAX_ROWS:,} rows"):
        read_table(b"x,y\nragged\n" + b"1,2\n" * 2 * MAX_ROWS)
    assert read_table(CLEAN.encode() + b",,\n" * 2 * MAX_ROWS).row_count == 4
    with pytest.raises(InputError, match=f"limit is {MAX_COLUMNS}"):
        read_table(",".join(f"c{i}" for i in range(MAX_COLUMNS + 1)).encode())
    with pytest.raises(InputError, match="line 2 is longer"):
        read_table(b"x,y\n" + b"1," * 60_000)
    monkeypatch.setattr(limits, "MAX_CELLS", 11)
    with pytest.raises(InputError, match="11 cells"):
        read_table(CLEAN.encode())
    monkeypatch.setattr(table, "MAX_BYTES", 20)
    with pytest.raises(InputError, match="larger than"):
        read_table(CLEAN.encode())


def test_damaged_files_raise_only_input_errors():
    rng = np.random.default_rng(1)
    files, refused = list(FILES.values()), 0
    for _ in range(600):
        data = bytearray(files[rng.integers(len(files))])
        for place in rng.integers(len(data), size=3):
            data[place] = rng.choice(list(b",;.\n\"'0 -e(%\xff"))
        try:
            read_table(bytes(data))
        except InputError:
            refused += 1
    assert 0 < refused < 600


def test_the_rand_data():
    read = rand.rand_table()
    assert (read.row_count, len(read.numeric_columns), read.notes) == (20_190, 14, ())
    assert rand.feature_names() == [name for name in read.columns if name != rand.OUTCOME]
    assert read.values[rand.OUTCOME][:2].tolist() == [8.45, 62.08]
    assert np.isnan(read.values["educdec"]).sum() == 4
