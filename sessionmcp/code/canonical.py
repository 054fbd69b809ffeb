"""`canonical.json`: the user's own word on which implementation to reuse. It is only ever read."""

import os
from typing import NamedTuple

from sessionmcp.code.capabilities import Capability, named_by
from sessionmcp.code.names import joined
from sessionmcp.config import Settings, absolute
from sessionmcp.errors import SessionMcpError
from sessionmcp.text.clean import printable


class Canonical(NamedTuple):
    capability: str
    path: str
    """A file or folder: whole, or its last parts."""
    symbol: str = ""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.symbol}" if self.symbol else self.path

    def covers(self, path: str, owner: str, name: str) -> bool:
        subject = "/" + path.replace("\\", "/").lstrip("/") + "/"
        wanted = "/" + self.path.strip("/") + "/"
        is_there = subject.startswith(wanted) if self.path.startswith("/") else wanted in subject
        if not (is_there and self.symbol):
            return is_there
        *qualifiers, wanted_name = self.symbol.split(".")
        # What stands before a plain function's name is its module.
        return wanted_name == name and (not qualifiers or owner in ("", qualifiers[-1]))


def read_canonical(settings: Settings) -> list[Canonical]:
    places = (
        os.path.join(folder, "knowledge", "canonical.json")
        for folder in (settings.claude_dir, absolute("~/.claude"))
    )
    path = next(filter(os.path.exists, places), None)
    if path is None:
        return []
    import json

    try:
        with open(path, encoding="utf-8-sig") as file:
            table = json.loads(file.read().strip() or "{}")
    except (OSError, ValueError, RecursionError) as error:
        raise SessionMcpError(f"Cannot read {path}: {error}") from None
    if not isinstance(table, dict):
        raise SessionMcpError(f'{path} must hold one object, as in {{"stripe": "~/shop/billing.py"}}.')
    entries = []
    for capability, value in table.items():
        if capability.startswith(("_", "$")):
            continue
        if not isinstance(value, str) or not value.strip():
            raise SessionMcpError(f"{path}: the value of {capability[:60]!r} must be a path.")
        entries.append(_entry(printable(capability).strip(), printable(value).strip()))
    return entries


def marks_for(marks: list[Canonical], table: list[Capability], text: str) -> list[Canonical]:
    """The entries whose key is `text`, or shares a capability with it."""
    if not marks:
        return []
    wanted, *named = named_by(table, [text, *(mark.capability for mark in marks)])
    return [
        mark
        for mark, meant in zip(marks, named, strict=True)
        if joined(mark.capability) == joined(text) or set(meant) & set(wanted)
    ]


def _entry(capability: str, value: str) -> Canonical:
    path, colon, symbol = value.replace("\\", "/").rpartition(":")
    if not colon or "/" in symbol:
        path, symbol = value.replace("\\", "/"), ""
    path = os.path.normpath(os.path.expanduser(path.rstrip(":")))
    return Canonical(capability, path, "" if symbol.isdigit() else symbol)
