"""The keys under which a browser keeps a student's progress. They are part of its stored format, which is 1.

The record is {"format": 1, "work": {key: text}}. See `Progress` in figures/player/progress.js.
"""

import hashlib
import json

PLACE_IN_LESSONS, PLACE_IN_EXERCISES = "place lessons", "place exercises"


def work_key(kind: str, name: str, *asked: object) -> str:
    """It changes with what is `asked`, so that an edited course never attaches an old answer to a new question.

    >>> work_key("lesson", "gap", "Why?")
    'lesson gap e554f91c26'
    """
    return f"{kind} {name} {hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:10]}"
