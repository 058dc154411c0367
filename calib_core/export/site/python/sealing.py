"""A course as a published app carries it: already read, and without what its students are not to see."""

import io
import os
import pickle
from dataclasses import replace
from pathlib import Path
from typing import Any

from calib_core.app.course import folder, prose
from calib_core.app.course.deck_files import DeckSlide
from calib_core.app.course.exercise_book import Exercise
from calib_core.app.course.front import read_front
from calib_core.app.views import aims, decks  # noqa: F401  They register the last of the readers.

_FILE = "course.pickle"


class _Sealer(pickle.Pickler):
    """Every part of the course passes through here, however deep it lies. `texts` collects those that stay."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.front, self.texts = read_front().items[0], set[str]()

    def persistent_id(self, value: object) -> None:
        if isinstance(value, str):
            self.texts.add(value)

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, folder.Contents):  # Its passages hold whole files.
            return folder.Contents, (value.items,)
        if isinstance(value, DeckSlide) and not self.front.has_public_notes:
            return replace(value, notes="").__reduce_ex__(pickle.DEFAULT_PROTOCOL)
        if isinstance(value, Exercise) and self.front.withholds_solutions:
            return value.without_its_answer().__reduce_ex__(pickle.DEFAULT_PROTOCOL)
        return NotImplemented


def seal(target: Path) -> None:
    """Write the present course to a new folder, with the images that it still shows."""
    sealer = _Sealer(file := io.BytesIO())
    sealer.dump({name: read() for name, read in folder.READERS.items()})
    shown = {it.address for text in sealer.texts for it in prose.references(text) if it.is_image and not it.is_external}
    images = {name: folder.read_bytes(name, prose.MAX_IMAGE_BYTES) for name in map(prose.image_name, shown)}
    for name, content in {**images, _FILE: file.getvalue()}.items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_bytes(content)


def unseal(sealed: Path) -> None:
    """Make it the course, for good."""
    os.environ[folder.VARIABLE] = str(sealed)
    folder.SEALED.update(pickle.loads((sealed / _FILE).read_bytes()))
