"""Finding a secret in a text that is expected to hold one."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sessionmcp.secrets import values
from sessionmcp.secrets.names import cue_of
from sessionmcp.secrets.rules.rule import Finding, Hit, compiled

LONGEST_OUTPUT = 4000
GENERATED = "generated_secret"
_FIELD = r"""(?i:"?(?:value|data|result|plaintext)"?(?: ?[:=] ?| +))?"""
_STATUS = r"(?i)(?:un|not_?)?(?:set|defined|found)|ok|done|yes|no|missing|present|error|failed|\d{1,3}"


class Expected(NamedTuple):
    """A secret that a command prints or a file holds, on a line of its own."""

    name: str
    label: str = ""
    """What is printed before it."""
    is_alone: bool = True
    """Nothing else writes to the same output."""
    around: tuple[str, str] | None = None
    """Patterns for what stands before and after it, where it shares its line with other values."""


def printed_secrets(text: str, expected: Sequence[Expected], path: str = "") -> list[Finding]:
    """Where it is unclear which line is which secret, all are removed and none is a credential."""
    hit = Hit(text, 0, path, "printed")
    labelled = [
        (one, span) for one in expected if one.label or one.around for span in _lone_values(text, one)
    ]
    findings = [hit.secret(*span, one.name) for one, span in labelled]
    if bare := [one for one in expected if not (one.label or one.around)]:
        spans = list(_lone_values(text, bare[0]))
        is_clear = len(spans) == len(bare)
        for number, span in enumerate(spans):
            name = bare[number if is_clear else 0].name
            findings.append(hit.secret(*span, name, sure=is_clear and not hit.is_sample()))
    return findings


def could_be_secret(value: str) -> bool:
    others = (values.is_blank, values.is_reference, values.is_location, values.is_technical)
    return len(value) >= 4 and not any(is_other(value) for is_other in others)


def shows_itself(value: str) -> bool:
    """It stands out from the words and names around it."""
    if values.looks_like_password(value):
        return True
    return values.looks_random(value) and (len(value) >= 16 or values.looks_chosen(value))


def _lone_values(text: str, expected: Expected) -> Iterator[tuple[int, int]]:
    label = re.escape(expected.label) + " *" if expected.label else _FIELD
    is_certain = bool(expected.label) or (expected.is_alone and "\n" not in text.strip())
    cue = cue_of(expected.name)
    before, after = expected.around or (label, r"""(?:(?<=["']),)?""")
    for line in re.finditer(rf"""(?m)^[ \t]*+{before}(["']?)(\S+?)\1{after}[ \t\r]*$""", text):
        value = line[2]
        if not could_be_secret(value) or compiled(_STATUS).fullmatch(value) or value[0] in "{[":
            continue
        if expected.name == GENERATED and len(value) < 12:
            continue  # A suffix for a name.
        is_enough = cue == "password" or (cue == "secret" and values.looks_chosen(value))
        if shows_itself(value) or (is_certain and is_enough):
            yield line.span(2)
