"""The real data set that ships with Calib: medical spending in the RAND Health Insurance Experiment."""

import gzip
from functools import cache
from importlib.resources import files

from calib_core.data.table import Table, read_table

_FILE = files("calib_core.data") / "included" / "randhie_spending.csv.gz"
OUTCOME = "meddol"
CREDIT = (
    "RAND Health Insurance Experiment (1974–1982), by Joseph Newhouse and colleagues at the RAND Corporation. "
    "Extract by Deb and Trivedi (2002), as used in Cameron and Trivedi, Microeconometrics (2005), "
    "and distributed by statsmodels. Public domain."
)


@cache
def rand_table() -> Table:
    """The RAND Health Insurance Experiment, with a row for each person and year. `CREDIT` gives its source.

    Returns
    -------
    Table
        Every call returns the same table. Its outcome `meddol` is the year's medical spending in dollars, without
        outpatient mental health care. The features are age, sex, family income, years of schooling and family size
        (`xage`, `female`, `income`, `educdec`, `num`); the coinsurance in percent and a flag for the individual
        deductible plan (`coins`, `idp`); chronic disease, physical limitation, and general and mental health
        (`disea`, `physlm`, `xghindx`, `mhi`); and flags for fair and poor self-rated health (`hlthf`, `hlthp`).

    Examples
    --------
    >>> from calib_core.data.rand import OUTCOME, rand_table
    >>> table = rand_table()
    >>> table.row_count, len(table.columns), OUTCOME in table.columns
    (20190, 14, True)
    """
    return read_table(gzip.decompress(_FILE.read_bytes()))


def feature_names() -> list[str]:
    """The columns of the RAND data, without its outcome."""
    with _FILE.open("rb") as packed, gzip.open(packed, "rt", encoding="utf-8") as rows:
        return [name for name in rows.readline().strip().split(",") if name != OUTCOME]
