"""Comparing names whatever their style."""

import re

_SEPARATORS = re.compile(r"[\W_]+")


def joined(name: str) -> str:
    """One spelling for `retry_with_backoff`, `retryWithBackoff` and "Retry with backoff"."""
    plain = name.replace("_", "")
    return (plain if plain.isalnum() else _SEPARATORS.sub("", plain)).lower()
