"""What the gate reports, and which of it belongs in the vault."""

import re
from typing import Literal, NamedTuple

from sessionmcp.secrets.names import cue_of
from sessionmcp.secrets.rules.rule import Finding, Hit
from sessionmcp.secrets.values import is_placeholder, is_reference, is_weak

Naming = Literal["given", "guessed", "mention"]
"""The text named the value, a rule guessed its name, or it appeared there without being a credential."""

_ENVIRONMENT_NAME = re.compile(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|PGPASSWORD")


class Found(NamedTuple):
    fingerprint: str
    value: str
    """Empty where a value already known was recognised."""
    name: str = ""
    service: str = ""
    rule: str = ""
    role: Literal["secret", "setting"] = "secret"
    keep: bool = False
    """The vault stores the value."""
    spreads: bool = False
    """It is removed wherever else it appears."""
    naming: Naming = "mention"
    masked: str = ""
    holds: tuple[str, ...] = ()
    """Fingerprints of the secrets inside a setting, such as the password of a URL."""
    usage: str = ""
    """The line it stood in, redacted."""
    placeholder: bool = False

    def __repr__(self) -> str:
        return f"Found({self.fingerprint}, {self.name!r})"


def enters_vault(finding: Finding, value: str, text: str, path: str) -> bool:
    hit = Hit(text, finding.start, path, finding.rule)
    return finding.confident or _is_weak_but_wanted(finding.name, value, hit)


def _is_weak_but_wanted(name: str, value: str, hit: Hit) -> bool:
    """`DB_PASSWORD=hunter2` is a credential, though the word cannot be removed from ordinary text.

    A plain word needs a variable's name to count, and so does anything in a file, where most are samples.
    """
    if cue_of(name) != "password" or not is_weak(value) or is_placeholder(value) or is_reference(value):
        return False
    if _ENVIRONMENT_NAME.fullmatch(name):
        return not hit.is_sample()
    return not hit.path and not (value.isascii() and value.isalpha())
