"""Calls and their answers. Generated from the tool table by `./dev docs`."""

from collections.abc import Sequence
from typing import Any, Literal, NotRequired, Protocol, TypeAlias, TypedDict, cast

Absent = TypedDict("Absent", {
    "running": 'bool',
    "session": 'str | None',
    "sessions": 'list[str]',
})
AppsAnswer: TypeAlias = 'AppsAnswer1 | AppsAnswer2'
AppsAnswer1 = TypedDict("AppsAnswer1", {
    "apps": 'list[OpenedApp]',
})
AppsAnswer2 = TypedDict("AppsAnswer2", {
    "apps": 'list[InstalledApp]',
})
AskAnswer = TypedDict("AskAnswer", {
    "answer": 'str',
})
BatchAnswer = TypedDict("BatchAnswer", {
    "results": 'list[Any]',
    "screenshot": NotRequired['Captured | None'],
    "delivery": NotRequired['Delivery'],
    "changes": NotRequired['Changes'],
})
Captured = TypedDict("Captured", {
    "image": 'str',
    "width": 'int',
    "height": 'int',
    "origin": 'Point',
    "image_scale": 'float',
    "path": 'str | None',
    "marks": NotRequired['list[Element] | None'],
})
Changes = TypedDict("Changes", {
    "opened": 'list[WindowInfo]',
    "closed": 'list[WindowInfo]',
    "focus": 'WindowInfo | None',
    "other_window": NotRequired['WindowInfo | None'],
    "redrawn": 'Rect | None',
    "selection": 'str | None',
    "elements": 'ElementChanges',
    "problems": 'list[LogLine]',
    "complete": 'bool',
    "reason": NotRequired['str | None'],
})
Check: TypeAlias = 'Literal["unnamed", "covered", "clipped", "contrast", "tab_order"]'
ChooseFileAnswer = TypedDict("ChooseFileAnswer", {
    "paths": 'list[str]',
    "window": 'WindowInfo',
    "delivery": NotRequired['Delivery'],
    "changes": NotRequired['Changes'],
})
ClickAnswer = TypedDict("ClickAnswer", {
    "point": 'Point',
    "element": 'Element | None',
    "window": 'WindowInfo | None',
    "delivery": NotRequired['Delivery'],
    "changes": NotRequired['Changes'],
})
ClipboardAnswer = TypedDict("ClipboardAnswer", {
    "text": 'str | None',
    "base64": NotRequired['str | None'],
    "mime": 'str | None',
    "mimes": 'list[str]',
    "delivery": NotRequired['Delivery'],
    "changes": NotRequired['Changes'],
})
CloseAnswer = TypedDict("CloseAnswer", {
    "pid": 'int',
    "closed": 'bool',
    "delivery": NotRequired['Delivery'],
    "changes": NotRequired['Changes'],
})
Delivery: TypeAlias = 'Literal["not_delivered", "delivery_uncertain"] | Literal["delivered_unverified"] | Literal["delivered_verified"]'
DragAnswer = TypedDict("DragAnswer", {
    "point": 'Point',
    "element": 'Element | None',
    "window": 'WindowInfo | None',
    "to": 'Point',
    "to_element": 'Element | None',
    "delivery": NotRequired['Delivery'],
    "changes": NotRequired['Changes'],
})
Element = TypedDict("Element", {
    "ref": 'str',
    "role": 'str',
    "name": 'str',
    "value": 'str | None',
    "states": 'list[State]',
    "actions": 'list[str]',
    "id": NotRequired['str'],
    "description": NotRequired['str'],
    "min": NotRequired['float | None'],
    "max": NotRequired['float | None'],
    "confidence": NotRequired['float | None'],
    "bounds": 'Rect | None',
    "window": 'WindowInfo',
    "children": NotRequired['list[Element] | None'],
})
ElementChanges = TypedDict("ElementChanges", {
    "appeared": 'list[Element]',
    "changed": 'list[Element]',
    "gone": 'list[Element]',
    "omitted": 'int',
    "scrolled": 'int',
})
FindAnswer = TypedDict("FindAnswer", {
    "elements": 'list[Element]',
    "complete": 'bool',
    "reason": NotRequired['str | None'],
})
Finding = TypedDict("Finding", {
    "check": 'Check',
    "element": 'Element',
    "message": 'str',
})
Format = TypedDict("Format", {
    "text": 'str',
    "cell": NotRequired['str | None'],
    "font": 'str | None',
    "size": 'float | None',
    "bold": 'bool',
    "italic": 'bool',
    "underline": 'bool',
    "strikethrough": 'bool',
    "script": 'str | None',
    "color": 'str | None',
    "background": 'str | None',
    "align": 'str | None',
})
HoldAnswer = TypedDict("HoldAnswer", {
    "state": 'HoldState',
    "delivery": NotRequired['Delivery'],
    "changes": NotRequired['Changes'],
})
HoldState: TypeAlias = 'Literal["down", "up"]'
HoverAnswer = TypedDict("HoverAnswer", {
    "point": 'Point',
    "element": 'Element | None',
    "window": 'WindowInfo | None',
    "delivery": NotRequired['Delivery'],
    "changes": NotRequired['Changes'],
})
InstalledApp = TypedDict("InstalledApp", {
    "id": 'str',
    "name": 'str',
    "command": 'list[str]',
})
KeyAnswer = TypedDict("KeyAnswer", {
    "presses": 'int',
    "delivery": NotRequired['Delivery'],
    "changes": NotRequired['Changes'],
})
Level: TypeAlias = 'Literal["L0", "L1", "L2", "L3", "L4"]'
LintAnswer = TypedDict("LintAnswer", {
    "findings": 'list[Finding]',
    "complete": 'bool',
    "reason": NotRequired['str | None'],
})
LogLine = TypedDict("LogLine", {
    "pid": 'int',
    "source": 'LogSource',
    "text": 'str',
    "problem": 'Problem | None',
})
LogSource: TypeAlias = 'Literal["output", "console", "exit"]'
LogsAnswer = TypedDict("LogsAnswer", {
    "lines": 'list[LogLine]',
    "cursor": 'int',
    "dropped": 'int',
    "more": 'int',
})
MenuAnswer: TypeAlias = 'MenuAnswer1 | MenuAnswer2'
MenuAnswer1 = TypedDict("MenuAnswer1", {
    "element": 'Element',
    "delivery": NotRequired['Delivery'],
    "changes": NotRequired['Changes'],
})
MenuAnswer2 = TypedDict("MenuAnswer2", {
    "commands": 'list[str]',
    "complete": 'bool',
    "reason": NotRequired['str | None'],
    "delivery": NotRequired['Delivery'],
    "changes": NotRequired['Changes'],
})
Mode: TypeAlias = 'Literal["working", "paused", "person_in_control"]'
Notification = TypedDict("Notification", {
    "id": 'int',
    "app": 'str',
    "summary": 'str',
    "body": 'str',
    "buttons": 'list[str]',
})
NotificationsAnswer = TypedDict("NotificationsAnswer", {
    "notifications": 'list[Notification]',
    "delivery": NotRequired['Delivery'],
    "changes": NotRequired['Changes'],
})
OpenAnswer = TypedDict("OpenAnswer", {
    "pid": 'int',
    "window": 'WindowInfo | None',
    "delivery": NotRequired['Delivery'],
    "changes": NotRequired['Changes'],
})
OpenedApp = TypedDict("OpenedApp", {
    "pid": 'int',
    "command": 'list[str]',
    "running": 'bool',
    "exit_status": 'int | None',
    "signal": 'int | None',
    "output": 'str',
    "has_tree": 'bool',
    "windows": 'list[WindowInfo]',
})
PerformAnswer = TypedDict("PerformAnswer", {
    "element": 'Element',
    "delivery": NotRequired['Delivery'],
    "changes": NotRequired['Changes'],
})
Point = TypedDict("Point", {
    "x": 'int',
    "y": 'int',
})
Popup = TypedDict("Popup", {
    "bounds": 'Rect',
})
Problem: TypeAlias = 'Literal["crash", "exception"] | Literal["failure"] | Literal["warning"]'
ReadAnswer = TypedDict("ReadAnswer", {
    "text": 'str',
    "formats": NotRequired['list[Format] | None'],
    "element": 'Element',
    "complete": 'bool',
    "reason": NotRequired['str | None'],
})
Rect = TypedDict("Rect", {
    "x": 'int',
    "y": 'int',
    "width": 'int',
    "height": 'int',
})
Role: TypeAlias = 'Literal["alert", "article", "banner", "button", "canvas", "cell", "checkbox", "columnheader", "combobox", "complementary", "contentinfo", "dialog", "document", "form", "generic", "group", "heading", "img", "label", "link", "list", "listbox", "listitem", "main", "menu", "menubar", "menuitem", "menuitemcheckbox", "menuitemradio", "navigation", "option", "paragraph", "progressbar", "radio", "radiogroup", "region", "row", "rowheader", "scrollbar", "search", "separator", "slider", "spinbutton", "status", "switch", "tab", "table", "tablist", "tabpanel", "terminal", "text", "textbox", "toolbar", "tooltip", "tree", "treeitem", "window"]'
Running = TypedDict("Running", {
    "running": 'bool',
    "session": 'str',
    "pid": 'int',
    "width": 'int',
    "height": 'int',
    "scale": 'float',
    "viewer": 'bool',
    "mode": 'Mode',
    "ceiling": 'Level',
    "host_ceiling": 'Level',
    "gated_above": 'list[str]',
    "sandboxed": 'bool',
    "offline": 'bool',
    "confinement": 'str',
    "profile": 'str',
    "locale": 'str | None',
    "dark": 'bool',
    "home": 'str',
    "env": 'dict[str, Any]',
    "trace": 'str | None',
    "kept": 'str | None',
    "sessions": 'list[str]',
})
ScreenshotAnswer = TypedDict("ScreenshotAnswer", {
    "image": 'str',
    "width": 'int',
    "height": 'int',
    "origin": 'Point',
    "image_scale": 'float',
    "path": 'str | None',
    "marks": NotRequired['list[Element] | None'],
})
ScrollAnswer = TypedDict("ScrollAnswer", {
    "point": 'Point',
    "element": 'Element | None',
    "window": 'WindowInfo | None',
    "delivery": NotRequired['Delivery'],
    "changes": NotRequired['Changes'],
})
SelectTextAnswer = TypedDict("SelectTextAnswer", {
    "element": 'Element',
    "occurrences": 'int',
    "delivery": NotRequired['Delivery'],
    "changes": NotRequired['Changes'],
})
SetAnswer = TypedDict("SetAnswer", {
    "element": 'Element',
    "focus": 'Element | None',
    "range": NotRequired['str | None'],
    "formulas": NotRequired['int | None'],
    "delivery": NotRequired['Delivery'],
    "changes": NotRequired['Changes'],
})
SnapshotAnswer = TypedDict("SnapshotAnswer", {
    "tree": 'Element | None',
    "has_tree": 'bool',
    "complete": 'bool',
    "reason": NotRequired['str | None'],
    "cursor": 'str | None',
    "out_of_view": NotRequired['int | None'],
    "diff": NotRequired['ElementChanges | None'],
    "window": NotRequired['WindowInfo | None'],
})
StartAnswer: TypeAlias = 'Running | Absent'
State: TypeAlias = 'Literal["focused", "disabled", "checked", "mixed", "pressed", "selected", "expanded", "collapsed", "readonly", "required", "invalid", "modal", "password"] | Literal["offscreen"] | Literal["from_pixels"]'
StatusAnswer: TypeAlias = 'Running | Absent'
StopAnswer = TypedDict("StopAnswer", {
    "session": 'str',
    "running": 'bool',
    "ended": 'list[WindowInfo]',
})
TrayAnswer = TypedDict("TrayAnswer", {
    "items": 'list[TrayItem]',
    "delivery": NotRequired['Delivery'],
    "changes": NotRequired['Changes'],
})
TrayCommand = TypedDict("TrayCommand", {
    "path": 'str',
    "enabled": 'bool',
    "checked": NotRequired['bool | None'],
})
TrayItem = TypedDict("TrayItem", {
    "id": 'str',
    "title": 'str',
    "tooltip": 'str',
    "status": 'str',
    "pid": 'int | None',
    "menu": 'list[TrayCommand]',
})
TypeAnswer = TypedDict("TypeAnswer", {
    "characters": 'int',
    "element": 'Element | None',
    "delivery": NotRequired['Delivery'],
    "changes": NotRequired['Changes'],
})
WaitAnswer = TypedDict("WaitAnswer", {
    "element": 'Element | None',
    "window": 'WindowInfo | None',
    "count": NotRequired['int | None'],
    "line": NotRequired['str | None'],
    "notification": NotRequired['Notification | None'],
    "bytes": NotRequired['int | None'],
    "waited_ms": 'int',
})
WindowAnswer = TypedDict("WindowAnswer", {
    "window": 'WindowInfo',
    "delivery": NotRequired['Delivery'],
    "changes": NotRequired['Changes'],
})
WindowId: TypeAlias = 'str'
WindowInfo = TypedDict("WindowInfo", {
    "id": 'WindowId',
    "title": 'str',
    "app_id": 'str',
    "pid": 'int | None',
    "bounds": 'Rect',
    "focused": 'bool',
    "state": 'WindowState',
    "parent": 'WindowId | None',
    "x11": 'bool',
    "popups": 'list[Popup]',
    "excluded": 'bool',
})
WindowState: TypeAlias = 'Literal["normal", "minimized", "maximized", "fullscreen"]'
WindowsAnswer = TypedDict("WindowsAnswer", {
    "windows": 'list[WindowInfo]',
})


class Caller(Protocol):
    def call(self, tool: str, /, **arguments: object) -> Any: ...


class Tools:
    """Every default tool, by its command's name."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def start(
        self,
        *,
        width: int | None = None,
        height: int | None = None,
        scale: float | None = None,
        headless: bool | None = None,
        profile: str | None = None,
        locale: str | None = None,
        dark: bool | None = None,
    ) -> "StartAnswer":
        """Start a private desktop, or return the one that is running. The person watches it in a window if there is a display."""
        return cast("StartAnswer", self._caller.call("agent_session_start", width=width, height=height, scale=scale, headless=headless, profile=profile, locale=locale, dark=dark))

    def stop(
        self,
    ) -> "StopAnswer":
        """Close a session's windows and end its processes. Commits if an app objects."""
        return cast("StopAnswer", self._caller.call("agent_session_stop"))

    def status(
        self,
    ) -> "StatusAnswer":
        """Whether a session runs, its size, its permission ceiling, and the other sessions."""
        return cast("StatusAnswer", self._caller.call("agent_session_status"))

    def open(
        self,
        *,
        command: Sequence[str],
        env: Sequence[str] | None = None,
        cwd: str | None = None,
        wait: bool | None = None,
        restart: bool | None = None,
        timeout_ms: int | None = None,
        intent: str | None = None,
        reversible: bool | None = None,
        observe: Literal["changes", "none", "screenshot"] | None = None,
    ) -> "OpenAnswer":
        """Open an app and wait for its window. Starts the default session if need be."""
        return cast("OpenAnswer", self._caller.call("agent_open_app", command=command, env=env, cwd=cwd, wait=wait, restart=restart, timeout_ms=timeout_ms, intent=intent, reversible=reversible, observe=observe))

    def apps(
        self,
        *,
        installed: bool | None = None,
        timeout_ms: int | None = None,
    ) -> "AppsAnswer":
        """List the apps opened in the session, with exit status and last output."""
        return cast("AppsAnswer", self._caller.call("agent_list_apps", installed=installed, timeout_ms=timeout_ms))

    def close(
        self,
        *,
        app: str,
        force: bool | None = None,
        timeout_ms: int | None = None,
        intent: str | None = None,
        reversible: bool | None = None,
        observe: Literal["changes", "none", "screenshot"] | None = None,
    ) -> "CloseAnswer":
        """Ask an app's windows to close, or end it by force."""
        return cast("CloseAnswer", self._caller.call("agent_close_app", app=app, force=force, timeout_ms=timeout_ms, intent=intent, reversible=reversible, observe=observe))

    def logs(
        self,
        *,
        app: str | None = None,
        level: Literal["all", "problems"] | None = None,
        text: str | None = None,
        cursor: int | None = None,
        timeout_ms: int | None = None,
    ) -> "LogsAnswer":
        """Read the apps' output, their pages' consoles and their exits."""
        return cast("LogsAnswer", self._caller.call("agent_logs", app=app, level=level, text=text, cursor=cursor, timeout_ms=timeout_ms))

    def lint(
        self,
        *,
        window: str | None = None,
        checks: Sequence[Literal["unnamed", "covered", "clipped", "contrast", "tab_order"]] | None = None,
        timeout_ms: int | None = None,
    ) -> "LintAnswer":
        """Check what a window shows for controls that have no name, are covered or are not reached by Tab, and for text that is cut off or has too little contrast."""
        return cast("LintAnswer", self._caller.call("agent_lint", window=window, checks=checks, timeout_ms=timeout_ms))

    def windows(
        self,
        *,
        timeout_ms: int | None = None,
    ) -> "WindowsAnswer":
        """List the windows, topmost first."""
        return cast("WindowsAnswer", self._caller.call("agent_list_windows", timeout_ms=timeout_ms))

    def window(
        self,
        *,
        window: str,
        action: Literal["focus", "move", "resize", "minimize", "maximize", "fullscreen", "restore", "close"],
        x: int | None = None,
        y: int | None = None,
        width: int | None = None,
        height: int | None = None,
        timeout_ms: int | None = None,
        intent: str | None = None,
        reversible: bool | None = None,
        observe: Literal["changes", "none", "screenshot"] | None = None,
    ) -> "WindowAnswer":
        """Focus, arrange or close a window."""
        return cast("WindowAnswer", self._caller.call("agent_window", window=window, action=action, x=x, y=y, width=width, height=height, timeout_ms=timeout_ms, intent=intent, reversible=reversible, observe=observe))

    def screenshot(
        self,
        *,
        window: str | None = None,
        target: str | None = None,
        region: Sequence[int] | None = None,
        max_width: int | None = None,
        format: Literal["png", "jpeg"] | None = None,
        pointer: bool | None = None,
        marks: bool | None = None,
        mark: Sequence[str] | None = None,
        name: str | None = None,
        source: Literal["auto", "tree", "pixels"] | None = None,
        timeout_ms: int | None = None,
    ) -> "ScreenshotAnswer":
        """Take a picture of the screen, a window, an element or a region."""
        return cast("ScreenshotAnswer", self._caller.call("agent_screenshot", window=window, target=target, region=region, max_width=max_width, format=format, pointer=pointer, marks=marks, mark=mark, name=name, source=source, timeout_ms=timeout_ms))

    def snapshot(
        self,
        *,
        window: str | None = None,
        app: str | None = None,
        root: str | None = None,
        interactive: bool | None = None,
        skeleton: bool | None = None,
        diff: bool | None = None,
        max_nodes: int | None = None,
        max_depth: int | None = None,
        cursor: str | None = None,
        source: Literal["auto", "tree", "pixels"] | None = None,
        timeout_ms: int | None = None,
    ) -> "SnapshotAnswer":
        """Read the focused window as a tree of elements with refs. Cheaper and more exact than a screenshot."""
        return cast("SnapshotAnswer", self._caller.call("agent_snapshot", window=window, app=app, root=root, interactive=interactive, skeleton=skeleton, diff=diff, max_nodes=max_nodes, max_depth=max_depth, cursor=cursor, source=source, timeout_ms=timeout_ms))

    def find(
        self,
        *,
        role: str | None = None,
        name: str | None = None,
        text: str | None = None,
        window: str | None = None,
        source: Literal["auto", "tree", "pixels"] | None = None,
        timeout_ms: int | None = None,
    ) -> "FindAnswer":
        """Search for elements, including those scrolled out of view."""
        return cast("FindAnswer", self._caller.call("agent_find", role=role, name=name, text=text, window=window, source=source, timeout_ms=timeout_ms))

    def read(
        self,
        *,
        target: str | None = None,
        window: str | None = None,
        x: float | None = None,
        y: float | None = None,
        image: str | None = None,
        offset: int | None = None,
        range: str | None = None,
        selection: bool | None = None,
        formulas: bool | None = None,
        formats: bool | None = None,
        source: Literal["auto", "tree", "pixels"] | None = None,
        timeout_ms: int | None = None,
    ) -> "ReadAnswer":
        """Read the whole text of an element, or of a window if no place is given."""
        return cast("ReadAnswer", self._caller.call("agent_read", target=target, window=window, x=x, y=y, image=image, offset=offset, range=range, selection=selection, formulas=formulas, formats=formats, source=source, timeout_ms=timeout_ms))

    def wait(
        self,
        *,
        target: str | None = None,
        window: str | None = None,
        text: str | None = None,
        state: Literal["visible", "gone", "hidden", "enabled", "disabled", "checked", "unchecked", "focused", "selected", "expanded", "collapsed"] | None = None,
        equals: str | None = None,
        matches: str | None = None,
        count: int | None = None,
        output: str | None = None,
        notification: str | None = None,
        file: str | None = None,
        idle: bool | None = None,
        source: Literal["auto", "tree", "pixels"] | None = None,
        timeout_ms: int | None = None,
    ) -> "WaitAnswer":
        """Wait until an element, a window or some text is in a state, or until the screen is still."""
        return cast("WaitAnswer", self._caller.call("agent_wait", target=target, window=window, text=text, state=state, equals=equals, matches=matches, count=count, output=output, notification=notification, file=file, idle=idle, source=source, timeout_ms=timeout_ms))

    def click(
        self,
        *,
        target: str | None = None,
        window: str | None = None,
        x: float | None = None,
        y: float | None = None,
        image: str | None = None,
        button: Literal["left", "right", "middle", "back", "forward"] | None = None,
        count: int | None = None,
        modifiers: Sequence[str] | None = None,
        source: Literal["auto", "tree", "pixels"] | None = None,
        timeout_ms: int | None = None,
        intent: str | None = None,
        reversible: bool | None = None,
        observe: Literal["changes", "none", "screenshot"] | None = None,
    ) -> "ClickAnswer":
        """Click an element or a point. Returns once the app has handled it, with what changed."""
        return cast("ClickAnswer", self._caller.call("agent_click", target=target, window=window, x=x, y=y, image=image, button=button, count=count, modifiers=modifiers, source=source, timeout_ms=timeout_ms, intent=intent, reversible=reversible, observe=observe))

    def hover(
        self,
        *,
        target: str | None = None,
        window: str | None = None,
        x: float | None = None,
        y: float | None = None,
        image: str | None = None,
        source: Literal["auto", "tree", "pixels"] | None = None,
        timeout_ms: int | None = None,
        intent: str | None = None,
        reversible: bool | None = None,
        observe: Literal["changes", "none", "screenshot"] | None = None,
    ) -> "HoverAnswer":
        """Move the pointer onto an element or a point."""
        return cast("HoverAnswer", self._caller.call("agent_hover", target=target, window=window, x=x, y=y, image=image, source=source, timeout_ms=timeout_ms, intent=intent, reversible=reversible, observe=observe))

    def scroll(
        self,
        *,
        target: str | None = None,
        window: str | None = None,
        x: float | None = None,
        y: float | None = None,
        image: str | None = None,
        direction: Literal["up", "down", "left", "right"] | None = None,
        amount: int | None = None,
        modifiers: Sequence[str] | None = None,
        source: Literal["auto", "tree", "pixels"] | None = None,
        timeout_ms: int | None = None,
        intent: str | None = None,
        reversible: bool | None = None,
        observe: Literal["changes", "none", "screenshot"] | None = None,
    ) -> "ScrollAnswer":
        """Turn the wheel over an element, a point, or else the middle of the window."""
        return cast("ScrollAnswer", self._caller.call("agent_scroll", target=target, window=window, x=x, y=y, image=image, direction=direction, amount=amount, modifiers=modifiers, source=source, timeout_ms=timeout_ms, intent=intent, reversible=reversible, observe=observe))

    def drag(
        self,
        *,
        target: str | None = None,
        window: str | None = None,
        x: float | None = None,
        y: float | None = None,
        image: str | None = None,
        to_target: str | None = None,
        to_x: float | None = None,
        to_y: float | None = None,
        position: Literal["before", "after"] | None = None,
        path: Sequence[float] | None = None,
        button: Literal["left", "right", "middle", "back", "forward"] | None = None,
        modifiers: Sequence[str] | None = None,
        source: Literal["auto", "tree", "pixels"] | None = None,
        timeout_ms: int | None = None,
        intent: str | None = None,
        reversible: bool | None = None,
        observe: Literal["changes", "none", "screenshot"] | None = None,
    ) -> "DragAnswer":
        """Press at one place, move, and release at another."""
        return cast("DragAnswer", self._caller.call("agent_drag", target=target, window=window, x=x, y=y, image=image, to_target=to_target, to_x=to_x, to_y=to_y, position=position, path=path, button=button, modifiers=modifiers, source=source, timeout_ms=timeout_ms, intent=intent, reversible=reversible, observe=observe))

    def type(
        self,
        *,
        text: str,
        target: str | None = None,
        window: str | None = None,
        submit: bool | None = None,
        literal: bool | None = None,
        secret: bool | None = None,
        source: Literal["auto", "tree", "pixels"] | None = None,
        timeout_ms: int | None = None,
        intent: str | None = None,
        reversible: bool | None = None,
        observe: Literal["changes", "none", "screenshot"] | None = None,
    ) -> "TypeAnswer":
        """Type any Unicode text at the caret. To replace a field's text, use agent_set_value."""
        return cast("TypeAnswer", self._caller.call("agent_type", text=text, target=target, window=window, submit=submit, literal=literal, secret=secret, source=source, timeout_ms=timeout_ms, intent=intent, reversible=reversible, observe=observe))

    def key(
        self,
        *,
        keys: str,
        count: int | None = None,
        timeout_ms: int | None = None,
        intent: str | None = None,
        reversible: bool | None = None,
        observe: Literal["changes", "none", "screenshot"] | None = None,
    ) -> "KeyAnswer":
        """Press keys or shortcuts."""
        return cast("KeyAnswer", self._caller.call("agent_key", keys=keys, count=count, timeout_ms=timeout_ms, intent=intent, reversible=reversible, observe=observe))

    def hold(
        self,
        *,
        key: str | None = None,
        button: Literal["left", "right", "middle", "back", "forward"] | None = None,
        state: Literal["down", "up"],
        timeout_ms: int | None = None,
        intent: str | None = None,
        reversible: bool | None = None,
        observe: Literal["changes", "none", "screenshot"] | None = None,
    ) -> "HoldAnswer":
        """Hold a key or a pointer button down, or let it up. It is released after 30 s at the latest."""
        return cast("HoldAnswer", self._caller.call("agent_hold", key=key, button=button, state=state, timeout_ms=timeout_ms, intent=intent, reversible=reversible, observe=observe))

    def set(
        self,
        *,
        target: str,
        value: str,
        window: str | None = None,
        secret: bool | None = None,
        kind: Literal["field", "checkbox", "choice"] | None = None,
        source: Literal["auto", "tree", "pixels"] | None = None,
        timeout_ms: int | None = None,
        intent: str | None = None,
        reversible: bool | None = None,
        observe: Literal["changes", "none", "screenshot"] | None = None,
    ) -> "SetAnswer":
        """Set a text field, number, date, cell, range, colour, checkbox or choice, and read it back."""
        return cast("SetAnswer", self._caller.call("agent_set_value", target=target, value=value, window=window, secret=secret, kind=kind, source=source, timeout_ms=timeout_ms, intent=intent, reversible=reversible, observe=observe))

    def perform(
        self,
        *,
        target: str,
        action: str,
        window: str | None = None,
        source: Literal["auto", "tree", "pixels"] | None = None,
        timeout_ms: int | None = None,
        intent: str | None = None,
        reversible: bool | None = None,
        observe: Literal["changes", "none", "screenshot"] | None = None,
    ) -> "PerformAnswer":
        """Do an accessibility action on an element."""
        return cast("PerformAnswer", self._caller.call("agent_perform", target=target, action=action, window=window, source=source, timeout_ms=timeout_ms, intent=intent, reversible=reversible, observe=observe))

    def menu(
        self,
        *,
        path: str | None = None,
        window: str | None = None,
        timeout_ms: int | None = None,
        intent: str | None = None,
        reversible: bool | None = None,
        observe: Literal["changes", "none", "screenshot"] | None = None,
    ) -> "MenuAnswer":
        """Choose a menu command, or list the commands if no path is given."""
        return cast("MenuAnswer", self._caller.call("agent_menu", path=path, window=window, timeout_ms=timeout_ms, intent=intent, reversible=reversible, observe=observe))

    def select_text(
        self,
        *,
        text: str,
        target: str | None = None,
        window: str | None = None,
        occurrence: int | None = None,
        caret: Literal["before", "after"] | None = None,
        source: Literal["auto", "tree", "pixels"] | None = None,
        timeout_ms: int | None = None,
        intent: str | None = None,
        reversible: bool | None = None,
        observe: Literal["changes", "none", "screenshot"] | None = None,
    ) -> "SelectTextAnswer":
        """Select some text, or put the caret beside it, and read that back."""
        return cast("SelectTextAnswer", self._caller.call("agent_select_text", text=text, target=target, window=window, occurrence=occurrence, caret=caret, source=source, timeout_ms=timeout_ms, intent=intent, reversible=reversible, observe=observe))

    def choose_file(
        self,
        *,
        paths: Sequence[str],
        timeout_ms: int | None = None,
        intent: str | None = None,
        reversible: bool | None = None,
        observe: Literal["changes", "none", "screenshot"] | None = None,
    ) -> "ChooseFileAnswer":
        """Wait for an Open, Save or folder dialog, fill it in and accept it."""
        return cast("ChooseFileAnswer", self._caller.call("agent_choose_file", paths=paths, timeout_ms=timeout_ms, intent=intent, reversible=reversible, observe=observe))

    def clipboard(
        self,
        *,
        action: Literal["get", "set", "clear"] | None = None,
        text: str | None = None,
        mime: str | None = None,
        primary: bool | None = None,
        timeout_ms: int | None = None,
        intent: str | None = None,
        reversible: bool | None = None,
        observe: Literal["changes", "none", "screenshot"] | None = None,
    ) -> "ClipboardAnswer":
        """Read or write the session's own clipboard."""
        return cast("ClipboardAnswer", self._caller.call("agent_clipboard", action=action, text=text, mime=mime, primary=primary, timeout_ms=timeout_ms, intent=intent, reversible=reversible, observe=observe))

    def notifications(
        self,
        *,
        action: Literal["list", "dismiss", "dismiss_all", "invoke"] | None = None,
        id: int | None = None,
        button: str | None = None,
        timeout_ms: int | None = None,
        intent: str | None = None,
        reversible: bool | None = None,
        observe: Literal["changes", "none", "screenshot"] | None = None,
    ) -> "NotificationsAnswer":
        """List, dismiss or press the notifications that apps have sent."""
        return cast("NotificationsAnswer", self._caller.call("agent_notifications", action=action, id=id, button=button, timeout_ms=timeout_ms, intent=intent, reversible=reversible, observe=observe))

    def tray(
        self,
        *,
        action: Literal["list", "activate", "menu"] | None = None,
        item: str | None = None,
        path: str | None = None,
        timeout_ms: int | None = None,
        intent: str | None = None,
        reversible: bool | None = None,
        observe: Literal["changes", "none", "screenshot"] | None = None,
    ) -> "TrayAnswer":
        """List apps' tray icons, click one (activate), or choose from its menu."""
        return cast("TrayAnswer", self._caller.call("agent_tray", action=action, item=item, path=path, timeout_ms=timeout_ms, intent=intent, reversible=reversible, observe=observe))

    def batch(
        self,
        *,
        steps: Sequence[dict[str, Any]],
        timeout_ms: int | None = None,
        intent: str | None = None,
        reversible: bool | None = None,
        observe: Literal["changes", "none", "screenshot"] | None = None,
    ) -> "BatchAnswer":
        """Run several tools in order, in one call. Stops at the first failure."""
        return cast("BatchAnswer", self._caller.call("agent_batch", steps=steps, timeout_ms=timeout_ms, intent=intent, reversible=reversible, observe=observe))

    def ask(
        self,
        *,
        message: str,
        kind: Literal["confirm", "handoff"] | None = None,
        timeout_ms: int | None = None,
    ) -> "AskAnswer":
        """Ask the person for a yes or no (confirm), or to do something in the session (handoff). If it times out, call again."""
        return cast("AskAnswer", self._caller.call("agent_ask_user", message=message, kind=kind, timeout_ms=timeout_ms))
