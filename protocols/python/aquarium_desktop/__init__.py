"""Drive and test Linux desktop apps, by the names of things on screen."""

from . import errors
from ._desktop import Desktop
from ._error import AquariumError
from ._expect import expect
from ._generated_objects import App, Locator, Window

__all__ = ["App", "AquariumError", "Desktop", "Locator", "Window", "errors", "expect"]
