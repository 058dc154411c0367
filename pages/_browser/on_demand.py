"""Has a package fetched when it is first imported. It imports nothing that could itself be missing."""

import sys
from collections.abc import Callable


class OnDemand:
    """`roles` gives each package's archive. `fetch` gives the path of one, or "" if it cannot be had."""

    def __init__(self, roles: dict[str, str], fetch: Callable[[str], str]) -> None:
        self._roles, self._fetch = roles, fetch
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, *_: object) -> None:
        if not (role := self._roles.get(name)):
            return
        if not (path := self._fetch(role)):
            from calib_core.app.runtime.limits import BusyError

            raise BusyError("A part of Calib could not be downloaded. Check the connection, and try again.")
        self._roles = {other: its for other, its in self._roles.items() if its != role}
        sys.path.append(path)
