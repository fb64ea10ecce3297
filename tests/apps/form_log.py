"""What the test forms share. A form writes all that happens to it to the file named by FORM_LOG."""

import json
import os
import random
import sys

COLOURS = ["Red", "Green", "Blue", "Yellow"]
ROWS = int(os.environ.get("FORM_ROWS", "60"))
# The button that asks each question.
QUESTIONS = {
    "Files": "Permanently delete 312 files?",
    "Copy": "notes.txt already exists.\nDo you want to replace it?",
    "Tips": "Show the tips at start?",
    "Leave": "Save the changes before closing?",
}
TITLE = os.environ.get("FORM_TITLE", "Form")


def log(event, value=None):
    with open(os.environ["FORM_LOG"], "a", encoding="utf-8") as file:
        file.write(json.dumps([event, value]) + "\n")


def numbers(count):
    """From 1 up, or in no order if the app was given the word "shuffled"."""
    ordered = range(1, count + 1)
    return random.Random(1).sample(ordered, count) if "shuffled" in sys.argv else ordered
