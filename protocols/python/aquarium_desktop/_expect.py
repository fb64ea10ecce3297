"""Assertions. Each is one wait in the session, which tries until it holds or its time is up."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, cast, overload

from . import _baselines, errors
from ._desktop import App, Desktop
from ._locator import Locator, Scope, milliseconds
from ._selector import Text, source


def whole(expected: Text) -> dict[str, Any]:
    return {"equals": expected} if isinstance(expected, str) else {"matches": source(expected)}


def part(expected: Text) -> dict[str, Any]:
    if not isinstance(expected, str):
        return {"matches": source(expected)}
    # `re.escape` also escapes characters that Aquarium's patterns take only as they are.
    escaped = re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", expected)
    return {"matches": re.sub(r"\s+", r"\\s+", escaped)}


class Assertions:
    """Timeouts are in milliseconds."""

    def __init__(self, scope: Scope) -> None:
        self._scope, self._desktop = scope, cast(Desktop, scope._caller)

    def _holds(self, timeout: float | None, **arguments: object) -> None:
        __tracebackhide__ = True
        try:
            self._desktop.call("agent_wait", **arguments, timeout_ms=milliseconds(timeout))
        except (errors.TimedOutError, errors.WindowNotFoundError) as unmet:
            raise AssertionError(unmet.message) from None

    def to_match_aria_snapshot(self, *, name: str, timeout: float | None = None) -> None:
        """`name` is that of the baseline's file."""
        __tracebackhide__ = True
        _baselines.compare_tree(self._desktop, self._scope, name, timeout)

    def to_have_screenshot(
        self,
        name: str,
        *,
        max_diff_pixel_ratio: float = 0,
        mask: Sequence[tuple[int, int, int, int]] = (),
        timeout: float | None = None,
    ) -> None:
        """A mask is x, y, width and height, within the picture."""
        __tracebackhide__ = True
        flags = [f"--threshold={max_diff_pixel_ratio}", *(f"--mask={','.join(map(str, area))}" for area in mask)]
        _baselines.compare_picture(self._desktop, self._scope, name, flags, timeout)


class DesktopAssertions(Assertions):
    def to_have_output(self, text: str, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._holds(timeout, output=text)

    def to_have_notification(self, text: str, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._holds(timeout, notification=text)


class AppAssertions(Assertions):
    def __init__(self, app: App) -> None:
        super().__init__(app)
        self._app = app

    def to_have_title(self, title: Text, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._holds(timeout, window=self._app.main_window, **whole(title))

    def not_to_have_title(self, title: Text, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._holds(timeout, window=self._app.main_window, state="gone", **whole(title))


class LocatorAssertions(Assertions):
    def _is(self, timeout: float | None, suffix: str = "", **arguments: object) -> None:
        __tracebackhide__ = True
        scope = self._scope
        self._holds(
            timeout, target=f"{scope._selector}{suffix}", window=scope._window(), source=scope._source, **arguments
        )

    def _is_in(self, state: str, timeout: float | None) -> None:
        __tracebackhide__ = True
        self._is(timeout, state=state, matches="")

    def to_be_visible(self, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._is_in("visible", timeout)

    def to_be_hidden(self, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._is(timeout, state="gone")

    def to_be_enabled(self, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._is_in("enabled", timeout)

    def to_be_disabled(self, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._is_in("disabled", timeout)

    def to_be_checked(self, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._is_in("checked", timeout)

    def not_to_be_checked(self, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._is_in("unchecked", timeout)

    def to_be_focused(self, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._is_in("focused", timeout)

    def not_to_be_focused(self, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._is_in("visible", timeout)
        self._is(timeout, "[focused]", state="gone")

    def to_have_text(self, expected: Text, *, timeout: float | None = None) -> None:
        """A string is all of its value, or else of its text."""
        __tracebackhide__ = True
        self._is(timeout, **whole(expected))

    def not_to_have_text(self, expected: Text, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._is(timeout, state="gone", **whole(expected))

    def to_contain_text(self, expected: Text, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._is(timeout, **part(expected))

    def not_to_contain_text(self, expected: Text, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._is(timeout, state="gone", **part(expected))

    def to_have_count(self, count: int, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._is(timeout, count=count)

    def not_to_have_count(self, count: int, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._is(timeout, state="gone", count=count)

    to_have_value, not_to_have_value = to_have_text, not_to_have_text
    not_to_be_visible, not_to_be_hidden = to_be_hidden, to_be_visible
    not_to_be_enabled, not_to_be_disabled = to_be_disabled, to_be_enabled


@overload
def expect(subject: Locator) -> LocatorAssertions: ...
@overload
def expect(subject: App) -> AppAssertions: ...
@overload
def expect(subject: Desktop) -> DesktopAssertions: ...
def expect(subject: Scope) -> Assertions:
    if isinstance(subject, App):
        return AppAssertions(subject)
    if isinstance(subject, Locator):
        return LocatorAssertions(subject)
    if isinstance(subject, Desktop):
        return DesktopAssertions(subject)
    raise TypeError(f"expect takes a locator, an app or a desktop, and not {subject!r}")
