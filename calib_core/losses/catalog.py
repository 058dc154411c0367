"""The named losses, and how a typed name finds one."""

import re
from difflib import get_close_matches

from calib_core.formula.reading.spelling import is_real_function
from calib_core.losses.catalog_entry import GROUPS as GROUPS
from calib_core.losses.catalog_entry import Entry as Entry
from calib_core.losses.catalog_entry import ParameterRange as ParameterRange
from calib_core.losses.catalog_rows import CATALOG as CATALOG

# The order of the menu.
IN_GROUPS = tuple(sorted(CATALOG, key=lambda entry: GROUPS.index(entry.group)))


def _key(name: str) -> str:
    return re.sub(r"^the\b|loss(\s*function)?|[\s\-–_,/().]", "", name.strip().casefold())


_BY_KEY = {_key(name): entry for entry in CATALOG for name in (entry.name, *entry.aliases)}
_LONGEST_NAME = 80


def find(name: str) -> Entry | None:
    """The entry with this name or alias, in any letter case and spacing.

    >>> from calib_core.losses import catalog
    >>> catalog.find(" Squared  Hinge").name, catalog.find("exp(-a)")
    ('squared hinge', None)
    """
    if len(name) > _LONGEST_NAME or (not re.match(r"\s*[^\W\d]", name) and not re.match(r"\s*0[-–/]1", name)):
        return None
    return _BY_KEY.get(_key(name))


def rank(name: str) -> int:
    """A name's place in the menu. Any other text comes last.

    >>> from calib_core.losses import catalog
    >>> sorted(["exp(-a)", "ramp", "hinge"], key=catalog.rank)
    ['hinge', 'ramp', 'exp(-a)']
    """
    return IN_GROUPS.index(entry) if (entry := find(name)) else len(IN_GROUPS)


def suggest(name: str) -> Entry | None:
    """The entry that a misspelt name probably means.

    >>> from calib_core.losses import catalog
    >>> catalog.suggest("logistc").name
    'logistic'
    """
    if not re.fullmatch(r"[\w\s,'-]{3,80}", name):
        return None
    close = get_close_matches(_key(name), _BY_KEY, n=1, cutoff=0.7)
    return _BY_KEY[close[0]] if close and not is_real_function(_key(name)) else None
