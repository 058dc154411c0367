import csv
from pathlib import Path

from playwright.sync_api import expect

TESTS = Path(__file__).parents[1]


def upload(user, file):
    user.open("/training", tab="real", losses="squared", loss="squared", splits=2)
    user.click("Your own file")
    expect(user.page.get_by_test_id("stFileUploader")).to_be_visible()
    assert user.page.get_by_text("Your file is gone").count() == 0
    if isinstance(file, str):
        file = {"name": "gifts.csv", "mimeType": "text/csv", "buffer": file.encode()}
    user.page.locator("input[type=file]").set_input_files(file)


def shows(user, text):
    expect(user.page.get_by_text(text).first).to_be_visible()


def compare(user):
    user.page.get_by_role("button", name="Compare").click(delay=100)
    expect(user.readout("headline")).to_contain_text("Highest held-out profit")


def test_a_workbook_is_shown_as_it_was_read_and_can_be_read_otherwise(user):
    upload(user, TESTS / "data/workbooks/donors.xlsx")
    shows(user, "donors.xlsx: 7 rows")
    rows, skipped = user.page.locator(".calib-sheet").all()
    expect(rows).to_contain_text("text, 2 values")
    expect(rows.locator("tbody tr").first).to_contain_text("1.125")
    expect(skipped).to_contain_text("Zürich Ergebnis | 55")
    user.pick("Skipped lines to keep as data", "12: Zürich Ergebnis | 55")
    shows(user, "donors.xlsx: 8 rows")
    user.page.keyboard.press("Escape")
    user.type("Skip more lines", "4, 70")
    shows(user, "no row on line 70")
    user.type("Skip more lines", "4, 10 - 12")
    shows(user, "donors.xlsx: 4 rows")
    user.pick("Sheet", "2023")
    shows(user, "donors.xlsx: 3 rows")
    user.pick("Sheet", "Read me")
    shows(user, "donors.xlsx: 1 row.")


def test_from_a_doubtful_sheet_to_scores_that_join_to_it(user):
    lines = [f"D{at},{at + 1},{20 + at * 11 % 23},{at * 7 % 50 if at % 3 else ''}" for at in range(40)]
    lines = ["donor,no,age,gift", *lines[:9], "", "Total,,,99", *lines[9:]]
    upload(user, "\n".join(lines))
    shows(user, "This line may be a total or data")
    user.click("A total: skip it")
    shows(user, "on request")
    user.pick("Outcome", "gift")
    shows(user, "Ready: 26 rows")
    shows(user, "looks like a row number")
    user.page.get_by_text("Keep the 14 empty outcomes").click(delay=100)
    shows(user, "Ready: 40 rows")
    user.page.get_by_role("textbox", name="Cost of acting γ").fill("10,0")
    compare(user)
    gifts = [int(line.split(",")[3] or 0) for line in lines if line.startswith("D")]
    shows(user, f"Acting pays on {sum(gift > 10 for gift in gifts)} of the rows")
    with user.page.expect_download() as started:
        user.settle().click("Download the scores")
    saved = list(csv.DictReader(started.value.path().read_text("utf-8-sig").splitlines()))
    assert [float(row["outcome"]) for row in saved] == gifts
    assert all(lines[int(row["line"]) - 1].startswith(f"{row['donor']},") for row in saved)
    assert "regressing Z, then thresholding decision" in saved[0]

    user.click("Remove the file")
    expect(user.page.get_by_test_id("stFileUploader")).to_be_visible()
    assert user.page.get_by_text("Your file is gone").count() == 0
    user.page.reload()
    shows(user, "Your file is gone")
    assert user.page.locator(".calib-chart").count() == 0


def test_four_costs(user):
    upload(user, TESTS / "reference/files/four_costs.csv")
    user.pick("Each row has", "a label and four costs")
    user.page.get_by_role("combobox", name="False positive cost").wait_for()
    columns = {"False positive": "FP", "False negative": "FN", "True positive": "TP", "True negative": "TN"}
    for label, column in {"Label": "y", **columns}.items():
        user.idle()
        user.pick(label, column)
    shows(user, "“x” looks like a row number")
    user.pick("Features", "x")
    user.page.keyboard.press("Escape")
    shows(user, "Ready: 12 rows")
    compare(user)
    shows(user, "acting on everyone earns 224")
