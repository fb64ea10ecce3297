"""Locators: selectors that are looked up anew by every call, and that have to match exactly one element."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

from . import errors
from ._generated import Caller, Element, Role
from ._selector import Text, holding, quote, states, step

Window = Callable[[], str | None]


def milliseconds(timeout: float | None) -> int | None:
    return None if timeout is None else round(timeout)


def keep_picture(answer: dict[str, Any], path: str | os.PathLike[str] | None) -> bytes:
    if path is not None:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(answer["path"], path)
    return Path(answer["path"]).read_bytes()


class Scope:
    """Somewhere to look for elements: the desktop, an app, or an element."""

    def __init__(self, caller: Caller, window: Window, selector: str | None = None, source: str | None = None) -> None:
        self._caller, self._window, self._selector, self._source = caller, window, selector, source

    @property
    def pixels(self) -> Scope:
        """The words that are drawn here, whatever the app describes."""
        return Scope(self._caller, self._window, self._selector, "pixels")

    def _call(self, tool: str, timeout: float | None = None, **arguments: object) -> Any:
        __tracebackhide__ = True
        place = {"root" if tool == "agent_snapshot" else "target": self._selector, "window": self._window()}
        return self._caller.call(
            tool, **place, **({"source": self._source} | arguments), timeout_ms=milliseconds(timeout)
        )

    def locator(self, selector: str) -> Locator:
        whole = f"{self._selector} > {selector}" if self._selector else selector
        return Locator(self._caller, self._window, whole, self._source)

    def get_by_role(
        self,
        role: Role,
        *,
        name: Text | None = None,
        checked: bool | None = None,
        disabled: bool | None = None,
        expanded: bool | None = None,
        pressed: bool | None = None,
        selected: bool | None = None,
    ) -> Locator:
        """A name that is a string matches whole."""
        wanted = states(checked=checked, disabled=disabled, expanded=expanded, pressed=pressed, selected=selected)
        return self.locator(step(role, name) + wanted)

    def get_by_label(self, label: Text) -> Locator:
        return self.locator(step("", label))

    def get_by_text(self, text: Text, *, exact: bool = False) -> Locator:
        return self.locator(quote(text) if exact and isinstance(text, str) else holding("name", text))

    def get_by_test_id(self, test_id: str) -> Locator:
        return self.locator(f"[id={quote(test_id)}]")

    def screenshot(self, *, path: str | os.PathLike[str] | None = None) -> bytes:
        return keep_picture(self._call("agent_screenshot"), path)

    def aria_snapshot(self) -> str:
        """The tree as text, with nothing in it that differs from run to run."""
        lines: list[str] = []
        answer = self._call("agent_snapshot", max_nodes=100_000)
        while True:
            lines += outline(answer["tree"]) if answer["tree"] else []
            if not answer["cursor"]:
                return "".join(lines) + ("" if answer["complete"] else f"# incomplete: {answer['reason']}\n")
            answer = self._caller.call("agent_snapshot", cursor=answer["cursor"])


def outline(element: Element, depth: int = 0) -> list[str]:
    words = [element["role"], quote(element["name"])] if element["name"] else [element["role"]]
    words += ["=", quote(element["value"])] if element["value"] else []
    words += [f"[{state}]" for state in element["states"] if state not in ("focused", "offscreen")]
    line = "  " * depth + "- " + " ".join(words).replace("\n", "\\n") + "\n"
    return [line, *(line for child in element.get("children") or [] for line in outline(child, depth + 1))]


class Locator(Scope):
    """Timeouts are in milliseconds."""

    def __repr__(self) -> str:
        return f"<Locator {self._selector}>"

    def _narrowed(self, brackets: str) -> Locator:
        return Locator(self._caller, self._window, f"{self._selector}{brackets}", self._source)

    def filter(self, *, has: Locator | None = None, has_text: Text | None = None) -> Locator:
        by_text = "" if has_text is None else holding("text", has_text)
        return self._narrowed(by_text + (f"[has={has._selector}]" if has else ""))

    def near(self, text: str) -> Locator:
        return self._narrowed(f"[near={quote(text)}]")

    def nth(self, index: int) -> Locator:
        """From 0."""
        return self._narrowed(f"[{index + 1}]")

    @property
    def first(self) -> Locator:
        return self.nth(0)

    def click(
        self,
        *,
        button: Literal["left", "middle", "right"] | None = None,
        click_count: int | None = None,
        modifiers: Sequence[str] | None = None,
        timeout: float | None = None,
    ) -> None:
        self._call("agent_click", timeout, button=button, count=click_count, modifiers=modifiers)

    def dblclick(self, *, timeout: float | None = None) -> None:
        self.click(click_count=2, timeout=timeout)

    def hover(self, *, timeout: float | None = None) -> None:
        self._call("agent_hover", timeout)

    def fill(self, value: str, *, secret: bool = False, timeout: float | None = None) -> None:
        self._call("agent_set_value", timeout, value=value, kind="field", secret=secret or None)

    def clear(self, *, timeout: float | None = None) -> None:
        self.fill("", timeout=timeout)

    def select_option(self, label: str, *, timeout: float | None = None) -> None:
        self._call("agent_set_value", timeout, value=label, kind="choice")

    def set_checked(self, checked: bool, *, timeout: float | None = None) -> None:
        self._call("agent_set_value", timeout, value="true" if checked else "false", kind="checkbox")

    def check(self, *, timeout: float | None = None) -> None:
        self.set_checked(True, timeout=timeout)

    def uncheck(self, *, timeout: float | None = None) -> None:
        self.set_checked(False, timeout=timeout)

    def focus(self, *, timeout: float | None = None) -> None:
        self._call("agent_perform", timeout, action="focus")

    def scroll_into_view_if_needed(self, *, timeout: float | None = None) -> None:
        self._call("agent_perform", timeout, action="scroll_to")

    def press(self, keys: str, *, timeout: float | None = None) -> None:
        self.focus(timeout=timeout)
        self._caller.call("agent_key", keys=keys, timeout_ms=milliseconds(timeout))

    def press_sequentially(self, text: str, *, secret: bool = False, timeout: float | None = None) -> None:
        self._call("agent_type", timeout, text=text, secret=secret or None)

    def select_text(self, text: str, *, timeout: float | None = None) -> None:
        self._call("agent_select_text", timeout, text=text)

    def drag_to(self, target: Locator, *, timeout: float | None = None) -> None:
        self._call("agent_drag", timeout, to_target=target._selector)

    def element(self, *, timeout: float | None = None) -> Element:
        # The empty pattern matches any text, and so asks only that there be exactly one.
        element: Element = self._call("agent_wait", timeout, matches="")["element"]
        return element

    def inner_text(self, *, timeout: float | None = None) -> str:
        """Fails if only a part of it is known."""
        answer = self._call("agent_read", timeout)
        if not answer["complete"] and "from_pixels" not in answer["element"]["states"]:
            message = f"the text of {self._selector} is not known in full: {answer['reason']}"
            raise errors.ActionNotSupportedError(message, "desktop.tools.read gives the part that is known.")
        text: str = answer["text"]
        return text

    def input_value(self, *, timeout: float | None = None) -> str:
        return self.inner_text(timeout=timeout)

    def _is(self, state: str, timeout: float | None) -> bool:
        """Fails for an element that cannot be in that state."""
        element = self._call("agent_wait", timeout, matches="", source="tree")["element"]
        try:
            self._caller.call("agent_wait", target=element["ref"], state=state, timeout_ms=0)
        except errors.TimedOutError:
            return False
        return True

    def is_checked(self, *, timeout: float | None = None) -> bool:
        return self._is("checked", timeout)

    def is_enabled(self, *, timeout: float | None = None) -> bool:
        return self._is("enabled", timeout)

    def count(self) -> int:
        # No window has that many, so this answers at once.
        count: int = self._call("agent_wait", count=2**31, state="gone")["count"]
        return count

    def all(self) -> list[Locator]:
        return [self.nth(index) for index in range(self.count())]
