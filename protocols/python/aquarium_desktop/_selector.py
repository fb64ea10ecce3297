"""Writing selectors."""

import re

Text = str | re.Pattern[str]
FLAGS = {re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s", re.VERBOSE: "x"}


def quote(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def source(pattern: re.Pattern[str]) -> str:
    flags = "".join(letter for flag, letter in FLAGS.items() if pattern.flags & flag)
    return f"(?{flags}){pattern.pattern}" if flags else pattern.pattern


def holding(field: str, part: Text) -> str:
    return f"[{field}*={quote(part)}]" if isinstance(part, str) else f"[{field}~={quote(source(part))}]"


def step(role: str, name: Text | None) -> str:
    if isinstance(name, re.Pattern):
        return role + holding("name", name)
    return role if name is None else f"{role} {quote(name)}".lstrip()


def states(**wanted: bool | None) -> str:
    return "".join(f"[{'' if is_on else '!'}{state}]" for state, is_on in wanted.items() if is_on is not None)
