"""Which entries of a `.env` file are credentials. Unlike in other text, each value's extent is certain."""

from collections.abc import Iterator

from sessionmcp.secrets.detector import Finding
from sessionmcp.secrets.dotenv import parse_dotenv
from sessionmcp.secrets.gate import Found, Gate
from sessionmcp.secrets.guessing.guesses import GUESS
from sessionmcp.secrets.names import cue_of
from sessionmcp.secrets.values import is_placeholder, is_reference, is_weak, looks_random, service_of
from sessionmcp.text.clean import printable

UNDECODABLE = "\ufffd"
"""Stands for bytes that are not UTF-8. A value with one would be stored wrong."""
_RULE = "env-file"


def found_in_dotenv(gate: Gate, text: str, is_template: bool) -> Iterator[Found]:
    """In a template such as `.env.example`, only what a machine evidently chose counts as real."""
    # As in the loaders, the last assignment of a name wins.
    for name, value in {entry.name: entry.value for entry in parse_dotenv(text)}.items():
        findings = _findings(gate, name, value, is_template) if value and UNDECODABLE not in value else []
        if not findings:
            continue
        gate.take_found()
        gate.redact_findings(f"{name}={value}", findings)
        # A value keeps any control characters, but what is shown of it must not.
        founds = [f._replace(usage=printable(f.usage), masked=printable(f.masked)) for f in gate.take_found()]
        stands_in = is_placeholder(value) or (is_template and not any(found.spreads for found in founds))
        for found in founds:
            if found.value == value:
                yield found._replace(keep=True, naming="given", placeholder=stands_in)
            else:
                yield found._replace(placeholder=stands_in)


def _findings(gate: Gate, name: str, value: str, is_template: bool) -> list[Finding]:
    line, start = f"{name}={value}", len(name) + 1
    inside = [
        finding._replace(
            confident=finding.confident and _is_real(line[finding.start : finding.end], is_template)
        )
        for finding in gate.detector.find(line, ".env")
        if finding.role == "secret" and finding.start >= start
    ]
    # A guess makes no entry a credential. It only masks a part of one.
    guesses = [found for found in inside if found.rule == GUESS and found[:2] != (start, len(line))]
    inside = [found for found in inside if found.rule != GUESS]
    whole = Finding(start, len(line), _RULE, name, service_of(name, value))
    spreads = not is_weak(value) and _is_real(value, is_template)
    if inside and inside[0][:2] == whole[:2]:
        return [inside[0]._replace(name=name, confident=spreads)]
    if not inside and is_reference(value):
        return []
    cue = cue_of(name)
    is_secret = cue in ("password", "secret") or (
        cue == "hint" and (looks_random(value) or is_placeholder(value))
    )
    if is_secret and "://" not in value and not value.startswith(("/", "./", "~/")):
        return [whole._replace(confident=spreads)]
    if is_secret or inside or cue == "setting":
        return [whole._replace(role="setting", confident=True), *sorted(inside + guesses)]
    return []


def _is_real(value: str, is_template: bool) -> bool:
    return not is_placeholder(value) and (not is_template or looks_random(value))
