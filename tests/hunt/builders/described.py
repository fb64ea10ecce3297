"""What the builders share: the window that is to be built, and its log."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

FOLDER = Path(os.environ["HUNT_FOLDER"])
DESCRIPTION = json.loads((FOLDER / "window.json").read_text(), object_hook=lambda it: SimpleNamespace(**it))
WINDOW, IS_RIGHT_TO_LEFT = DESCRIPTION.window, DESCRIPTION.rtl
WIDTH, HEIGHT = 760, 560
# Of a list, and of a pane that scrolls.
BOX_WIDTH, BOX_HEIGHT = 300, 170


def log(what, name="", value=None):
    with open(FOLDER / "log", "a", encoding="utf-8") as file:
        file.write(json.dumps([what, name, value]) + "\n")


def places_in(form):
    """Each label and field of a form in the order in which it is made, with its column and its row."""
    labels, fields = [], []
    for index, field in enumerate(form.children):
        labels.append((field, True, 0, 2 * index))
        fields.append((field, False, *((0, 2 * index + 1) if "above" in form.flags else (1, 2 * index))))
    return (
        fields + labels
        if "fields_first" in form.flags
        else [it for pair in zip(labels, fields, strict=True) for it in pair]
    )
