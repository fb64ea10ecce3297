"""Drive and test Linux desktop apps, by the names of things on screen."""

from . import errors
from ._desktop import App, Desktop
from ._error import AquariumError
from ._expect import expect
from ._locator import Locator

__all__ = ["App", "AquariumError", "Desktop", "Locator", "errors", "expect"]
