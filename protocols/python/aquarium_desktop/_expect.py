"""Assertions. Each is one wait in the session, which tries until it holds or its time is up."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NoReturn, overload

from . import _baselines, errors
from ._chain import Chain
from ._desktop import DESKTOPS, Desktop
from ._generated_objects import (
    App,
    AppExpectations,
    DesktopExpectations,
    Locator,
    LocatorExpectations,
    Scope,
    Window,
    WindowExpectations,
)

__tracebackhide__ = True


class Comparisons(Chain):
    def _compared(self, timeout: float | None) -> tuple[Desktop, Scope, float | None]:
        if self._connection not in DESKTOPS:
            raise errors.SessionNotFoundError("this desktop has been closed", "Make another.")
        scope = Scope(self._connection, self._links)
        return DESKTOPS[self._connection], scope, self._timeout if timeout is None else timeout

    def to_match_aria_snapshot(self, *template: NoReturn, name: str = "", timeout: float | None = None) -> None:
        """`name` is that of the baseline's file."""
        if template or not name:
            message = "a desktop's tree has other roles and states than Playwright's templates"
            raise errors.ActionNotSupportedError(message, 'Compare it with a baseline, as in name="form.txt".')
        _baselines.compare_tree(*self._compared(timeout), name)

    def to_have_screenshot(
        self,
        name: str,
        *,
        max_diff_pixel_ratio: float = 0,
        mask: Sequence[tuple[int, int, int, int]] = (),
        timeout: float | None = None,
    ) -> None:
        """A mask is x, y, width and height, within the picture."""
        flags = [f"--threshold={max_diff_pixel_ratio}", *(f"--mask={','.join(map(str, area))}" for area in mask)]
        _baselines.compare_picture(*self._compared(timeout), name, flags)


class LocatorAssertions(LocatorExpectations, Comparisons): ...


class WindowAssertions(WindowExpectations, Comparisons): ...


class AppAssertions(AppExpectations, Comparisons): ...


class DesktopAssertions(DesktopExpectations, Comparisons): ...


ASSERTIONS = {Locator: LocatorAssertions, Window: WindowAssertions, App: AppAssertions, Desktop: DesktopAssertions}


class Expect:
    _timeout: float | None = None

    def set_options(self, timeout: float | None = None) -> None:
        """The timeout of every assertion that is given none, in milliseconds. 0 is no limit."""
        self._timeout = timeout

    @overload
    def __call__(self, subject: Locator, message: str | None = None) -> LocatorAssertions: ...
    @overload
    def __call__(self, subject: Window, message: str | None = None) -> WindowAssertions: ...
    @overload
    def __call__(self, subject: App, message: str | None = None) -> AppAssertions: ...
    @overload
    def __call__(self, subject: Desktop, message: str | None = None) -> DesktopAssertions: ...
    def __call__(self, subject: Scope, message: str | None = None) -> Comparisons:
        kind = next((its for owner, its in ASSERTIONS.items() if isinstance(subject, owner)), None)
        if kind is None:
            raise TypeError(f"expect takes a locator, a window, an app or a desktop, and not {subject!r}")
        assertions = kind(subject._connection, subject._links)
        assertions._heading, assertions._timeout = f"{message}\n" if message else "", self._timeout
        return assertions


expect = Expect()
