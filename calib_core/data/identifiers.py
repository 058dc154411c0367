"""The columns by which a row can be found again."""

import re

import numpy as np

from calib_core.arrays import Mask
from calib_core.data.cells import END
from calib_core.data.columns import Column

_KEY_NAME = re.compile(r"(?i:(\b|_)(id|no|nr|key|code|name|e-?mail|uuid)(\b|_))|[a-z](Id|ID)\b")
# Longer cells, on average, are free text.
_MOST_BYTES = 80
# Fewer whole numbers can all differ by chance.
_LEAST_NUMBERS = 30


def identifier_cells(column: Column, rows: Mask, is_first: bool) -> bytes | None:
    """The cells as the file has them, if they mostly differ, are padded as 007 is, or are named like a key."""
    fractions = column.has_numbers and column.shaped(lambda shape, _: not shape.isdigit())[rows].any()
    if fractions or len(column.raw) > _MOST_BYTES * len(rows):
        return None
    cells = np.array(column.raw.split(END), dtype=object)
    filled = cells[rows & ~column.gaps].tolist()
    least = max(len(filled), 0 if is_first else _LEAST_NUMBERS) if column.has_numbers else len(filled) // 2 + 1
    is_key = len(set(filled)) >= least or _KEY_NAME.search(column.name)
    is_padded = column.has_numbers and any(cell.startswith(b"0") for cell in filled if len(cell) > 1)
    return END.join(cells[rows]) if filled and (is_key or is_padded) else None
