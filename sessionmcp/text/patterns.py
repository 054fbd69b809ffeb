"""Regular expressions for the quick paths, where a plain query must not wait for `re` to load."""

from functools import cache

from sessionmcp.light_typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from re import Pattern

_Text = TypeVar("_Text", str, bytes)


def compiled(pattern: _Text) -> "Pattern[_Text]":
    import re

    return re.compile(pattern)


# Out of a type checker's sight, where `cache` would hide the signature.
if not TYPE_CHECKING:
    compiled = cache(compiled)
