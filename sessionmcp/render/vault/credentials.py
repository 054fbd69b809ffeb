"""Credentials, their candidates and markers, as text."""

from collections.abc import Sequence

from sessionmcp.ops.vault.candidates import Candidate
from sessionmcp.ops.vault.credentials import Candidates, Credential, CredentialList, Place, Secret
from sessionmcp.render.style import Style, counted
from sessionmcp.secrets.fingerprint import marker
from sessionmcp.text.clean import printable
from sessionmcp.text.clip import one_line

ORIGINS = {
    "title": "a title",
    "user_instruction": "a prompt",
    "assistant_text": "a reply",
    "compact_summary": "a summary",
    "tool_call": "a tool call",
    "tool_result": "tool output",
    "tool_error": "an error",
    "file_read": "a file read",
    "env_file": "a .env file",
}
_STATUSES = {
    "stored": "Its value is in the vault.",
    "waiting": "Its value will be stored once the OS keyring is unlocked.",
    "lost": "Its value is lost: its transcript was gone before the OS keyring was first unlocked. "
    "It is stored if a transcript or .env file shows it again.",
    "not_kept": "It was redacted to be safe, but did not look like a credential, so its value was not kept. "
    "Only the original transcript has it.",
    "blocked": "It was forgotten on request: the value is erased, and stays redacted.",
    "forgotten": "It stays redacted, but the vault no longer has its value: what named it was forgotten.",
    "foreign": "This vault never held its value. Another installation made the marker: ask there.",
}
_MODEL_ROWS, _MODEL_CHARACTERS, _PLACES = 100, 30_000, 12


def render_credential_list(result: CredentialList, style: Style) -> str:
    filters = {name: value for name in ("service", "key_name", "project") if (value := getattr(result, name))}
    asked = f" ({', '.join(f'{name}: {one_line(value, 60)}' for name, value in filters.items())})" * bool(
        filters
    )
    # A name that only a template mentions is no credential, unless it was asked about.
    listed = [one for one in result.credentials if one.values or result.key_name]
    if not listed:
        if result.services and filters:
            return f"No credential matches{asked}. The services are: {few(result.services, 60)}."
        return f"No credentials{asked}. `sessionmcp scan-env` reads the .env files of indexed projects."
    shown = listed[:_MODEL_ROWS] if style.for_model else listed
    header = ("NAME", "SERVICE", "VALUES", "PROJECTS", "LAST SEEN", "NOTE")
    lines = [f"{counted(len(listed), 'credential')}{asked}. Values are never listed."]
    for kind, title in (("secret", "Secrets"), ("setting", "Connection settings")):
        if body := [_row(one) for one in shown if one.kind == kind]:
            lines += ["", style.bold(title), style.table(header, body)]
    lines.append("")
    if len(shown) < len(listed):
        lines.append(f"{len(listed) - len(shown):,} more were cut: narrow with service or key_name.")
    if unfilled := len(result.credentials) - len(listed):
        lines.append(f"Not listed: {counted(unfilled, 'name')} with only a placeholder.")
    lines.append(
        style.dim(f"A name's values, ranked: {style.call('get_credential', key_name=shown[0].name)}")
    )
    return "\n".join(lines)


def render_candidates(result: Candidates, style: Style) -> str:
    count = len(result.candidates)
    state = ", the likeliest first" * (count > 1) + ("" if result.revealed else ", masked")
    blocks = [f"{style.bold(result.key_name)}: {counted(count, 'candidate')}{state}."]
    room = _MODEL_CHARACTERS
    for candidate in result.candidates:
        block = _candidate(candidate, style)
        if style.for_model and (room := room - len(block)) < 0:
            blocks.append(
                f"{count - candidate.rank + 1:,} more did not fit. `sessionmcp creds get` prints all."
            )
            break
        blocks.append(block)
    if not result.revealed:
        import shlex

        best = result.candidates[0]
        request = best.name if count == 1 else f"{best.name}={best.fingerprint}"
        advice = f"To use one without seeing it: sessionmcp creds run --env {shlex.quote(request)} -- COMMAND"
        if style.for_model:
            advice += "\nreveal=true returns the values, which then stay in this session's transcript."
        blocks.append(style.dim(advice))
    return "\n\n".join(blocks)


def render_secret(result: Secret, style: Style) -> str:
    facts = [result.name, result.service, result.masked, result.rule and f"found by rule {result.rule}"]
    lines = [
        " · ".join([style.bold(marker(result.fingerprint)), *filter(None, facts)]),
        _STATUSES[result.status],
    ]
    if result.part_of:
        lines.append(f"It is part of {few(result.part_of, 5)}.")
    if result.reason:
        lines.append(style.quote(result.reason))
    if result.usage:
        lines.append(style.quote(result.usage))
    if result.places:
        lines += ["", "Seen in:", *(f"  {_place(place)}" for place in result.places[:_PLACES])]
    if len(result.places) > _PLACES:
        everywhere = style.call("search_sessions", query=result.fingerprint)
        lines.append(f"  and {len(result.places) - _PLACES:,} earlier places: {everywhere}")
    if opened := next((place for place in result.places if place.position), None):
        call = style.call("get_session", session_id=opened.short_id_, around=opened.position)
        lines.append(style.dim(f"Context: {call}"))
    if result.status == "stored":
        lines.append(style.dim(f"Value: {style.call('get_credential', key_name=result.fingerprint)}"))
    return "\n".join(lines)


def few(names: Sequence[str], limit: int) -> str:
    shown = ", ".join(one_line(name, 40) for name in names[:limit])
    return f"{shown} +{len(names) - limit}" if len(names) > limit else shown


def _row(credential: Credential) -> tuple[object, ...]:
    notes = (
        "CONFLICT" if credential.conflict else "differs by project" * credential.differs_by_project,
        "in .env" * credential.in_env_file,
        "placeholder only" * (not credential.values),
    )
    return (
        *(one_line(credential.name, 60), one_line(credential.service, 30), credential.values),
        *(few(credential.projects, 2), credential.last_seen.day(), ", ".join(filter(None, notes))),
    )


def _candidate(candidate: Candidate, style: Style) -> str:
    first, last = candidate.first_seen.day(), candidate.last_seen.day()
    seen = [
        few(candidate.projects, 5),
        first if first == last else f"{first} to {last}",
        counted(candidate.sessions, "session") if candidate.sessions else "",
        f"fingerprint {candidate.fingerprint}",
    ]
    site = _source(candidate.origin, candidate.short_id_, candidate.path)
    # A value of several lines starts on its own, so that it can be copied whole.
    value = printable(candidate.value)
    value = f"\n{value}" if "\n" in value else style.accent(value)
    lines = [
        f"{candidate.rank}. {value}",
        f"   why: {candidate.reason}",
        f"   {' · '.join(filter(None, seen))}",
    ]
    lines.append(f"   from {site}")
    if candidate.lost:
        lines.append(f"   {style.bad(_STATUSES['lost'])}")
    if candidate.usage:
        lines.append(style.quote(candidate.usage, "   "))
    return "\n".join(lines)


def _place(place: Place) -> str:
    where = _source(place.origin, place.short_id_, place.path)
    return f"{place.at.minute()}  {place.project}  {where}" + (
        f" at {place.position}" if place.position else ""
    )


def _source(origin: str, short_id: str, path: str) -> str:
    if not short_id:
        return one_line(path, 200)
    file = f" ({one_line(path, 200)})" if path else ""
    return f"{ORIGINS.get(origin, origin)}{file} in session {short_id}"
