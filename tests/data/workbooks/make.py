"""Writes the workbooks beside this file, from made-up rows. LibreOffice computes the formulas and saves each."""

import datetime
import subprocess
import tempfile
from pathlib import Path

from openpyxl import Workbook

book = Workbook()
book.active.title = "Read me"
book.active.append(["Spring mailing", "Amounts are in francs"])
book.active.append(["Contact", "The mailing desk"])

sheet = book.create_sheet("Donors")
sheet["B1"] = "Gifts by town"
sheet.merge_cells("B1:E1")
sheet.append([])
sheet.append([None, "town", "donor", "last\ngift", "member", "share", "gift"])
row = 4
for town, gifts in {"Bern": [1.125, 0, 1250.5], "Zürich": [35, 0, 12, "=2*4"]}.items():
    first = row
    for gift in gifts:
        sheet.append([None, town, f"{row:03}", datetime.date(2024, 1, row), row % 2 == 0, row / 100, gift])
        sheet.cell(row, 6).number_format, sheet.cell(row, 7).number_format = "0%", '"CHF" #,##0.00'
        row += 1
    sheet.merge_cells(f"B{first}:B{row - 1}")
    sheet.append([None, f"{town} Ergebnis", None, None, None, None, f"=SUBTOTAL(9,G{first}:G{row - 1})"])
    row += 1
sheet.append([None, "Gesamtergebnis", None, None, None, None, f"=SUBTOTAL(9,G4:G{row - 1})"])

other = book.create_sheet("2023")
for cells in (["age", "gift"], [30, 5], [41, "=1/0"], [52, 0]):
    other.append(cells)

with tempfile.TemporaryDirectory() as folder:
    book.save(source := Path(folder, "donors.xlsx"))
    for kind in ("xlsx", "xls", "ods"):
        subprocess.run(
            ["soffice", "--headless", "--convert-to", kind, "--outdir", Path(__file__).parent, source], check=True
        )
