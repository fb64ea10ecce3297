"""What every object is: a chain of calls that says where, and a connection to the program that knows what they mean."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from ._error import AquariumError
from ._program import Connection

__tracebackhide__ = True
StrPath = str | os.PathLike[str]
Text = str | re.Pattern[str]
Link = dict[str, Any]
FLAGS = {re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s", re.VERBOSE: "x"}


def encode(value: Any) -> object:
    if isinstance(value, Chain):
        return value._links
    if isinstance(value, re.Pattern):
        return {"pattern": value.pattern, "flags": "".join(it for flag, it in FLAGS.items() if value.flags & flag)}
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, Iterable) else os.fspath(value)


class Chain:
    _refused: ClassVar[list[str]] = []
    _classes: ClassVar[dict[str, type["Chain"]]] = {}
    # For an assertion: what its failure starts with, and its timeout unless it is given one.
    _heading = ""
    _timeout: float | None = None

    def __init_subclass__(cls) -> None:
        Chain._classes.setdefault(cls.__name__, cls)

    def __init__(self, connection: Connection, links: Sequence[Link]) -> None:
        self._connection, self._links = connection, links

    def __repr__(self) -> str:
        given = (", ".join(repr(it) for name, it in link.items() if name != "call" and it) for link in self._links)
        calls = (f"{link['call']}({arguments})" for link, arguments in zip(self._links, given, strict=True))
        return f"<{type(self).__name__} {'.'.join(calls)}>"

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            """The program says why a name of Playwright's has no meaning here."""
            if name.removeprefix("not_") not in self._refused:
                raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
            return lambda *arguments, **options: self._call(name)

    def _with(self, call: str, /, **arguments: object) -> list[Link]:
        return [*self._links, {"call": call, **arguments}]

    def _decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._decode(item) for item in value]
        if isinstance(value, dict) and "$class" in value:
            return self._classes[value["$class"]](self._connection, value["chain"])
        return Path(value["$file"]).read_bytes() if isinstance(value, dict) and "$file" in value else value

    def _call(self, call: str, /, **arguments: object) -> Any:
        return self._decode(self._connection.call(self._links, {"call": call, **arguments}, encode))

    def _assert(self, call: str, /, timeout: float | None, **arguments: object) -> None:
        try:
            self._call(call, timeout=self._timeout if timeout is None else timeout, **arguments)
        except AquariumError as error:
            if error.details.get("is_unmet"):
                raise AssertionError(f"{self._heading}{error}") from None
            raise
