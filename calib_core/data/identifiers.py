"""The columns by which a row can be found again."""

import re

import numpy as np

from calib_core._util.arrays import Mask
from calib_core.data.cells import END
from calib_core.data.columns import Column

_KEY_NAME = re.compile(r"(\b|_)(id|no|key|code|name|e-?mail|account)(\b|_)|(id|nr|number|nummer)$", re.IGNORECASE)
# Longer cells, on average, are free text.
_MOST_BYTES = 80
# Fewer whole numbers can all differ by chance.
_LEAST_NUMBERS = 30
_DISTINCT_NUMBERS = 0.8


def identifier_cells(column: Column, rows: Mask, is_first: bool) -> bytes | None:
    """The cells as the file has them, if they mostly differ, are padded as 007 is, or are named like a key."""
    is_named = bool(_KEY_NAME.search(column.name))
    fractions = column.has_numbers and column.shaped(lambda shape, _: not shape.isdigit())[rows].any()
    if (fractions and not is_named) or len(column.raw) > _MOST_BYTES * len(rows):
        return None
    cells = np.array(column.raw.split(END), dtype=object)
    filled = cells[rows & ~column.gaps].tolist()
    least = _LEAST_NUMBERS if column.has_numbers and not is_first else 0
    differ = len(set(filled)) > max(least, len(filled) * (_DISTINCT_NUMBERS if column.has_numbers else 0.5))
    is_padded = column.has_numbers and any(cell.startswith(b"0") for cell in filled if len(cell) > 1)
    return END.join(cells[rows]) if filled and (is_named or differ or is_padded) else None
