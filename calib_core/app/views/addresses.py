"""From an address in the app to the state that it holds."""

from collections.abc import Mapping
from urllib.parse import parse_qsl, urlsplit

from calib_core._util.errors import InputError
from calib_core.app.views.panel import View


def view_at(link: str, pages: Mapping[str, type[View]]) -> View:
    """`pages` gives the state's kind for each path. Unlike a visitor's link, it may have no damaged or unknown key."""
    try:
        address = urlsplit(link.strip())
    except ValueError:
        raise InputError("The link is not an address.") from None
    name = address.path.rstrip("/").rpartition("/")[2]
    # Under a base path, the explorer's address ends in that path and a slash.
    if (kind := pages.get("" if address.netloc and address.path.endswith("/") and name not in pages else name)) is None:
        *most, last = (f"/{path}" for path in pages)
        raise InputError(f"The link must lead to {', '.join(most)} or {last}.")
    query = dict(parse_qsl(address.query, keep_blank_values=True))
    for key in query:
        if not kind.has_key(key):
            raise InputError(f"The link has a key that its page does not know: {key[:40]}.")
    view, notes = kind.from_link(query)
    if notes:
        # A doubt about a lost plus comes first among them, and is beside the point if there is a fault.
        raise InputError(notes[min(len(kind.from_query(query)[0].doubted_formulas(query)), len(notes) - 1)])
    return view
