"""Search results from the code index."""

from sessionmcp.ops.code.implementations import Implementation, Implementations
from sessionmcp.ops.code.view import qualified_name
from sessionmcp.render.labels import HISTORY_NOTE, fitting
from sessionmcp.render.style import Style, counted
from sessionmcp.text.clip import one_line, outside_marker

_CODE_BUDGET = 30_000


def render_implementations(result: Implementations, style: Style) -> str:
    asked = {name: value for name in ("query", "capability", "project") if (value := getattr(result, name))}
    if not result.results:
        return _nothing(result, asked, style)
    found = counted(len(result.results), "match", "matches")
    if result.more:
        found = f"Best {found if result.results[1:] else 'match'}"
    head = f"{found} for {_question(asked)}."
    if style.for_model:
        head += f" {HISTORY_NOTE}"
    if result.partial:
        head += " Nothing has every word; these have some." + _suggestions(result)
    if not any(one.canonical for one in result.results):
        head += _canonical(result)
    blocks, room = [], _CODE_BUDGET
    for number, one in enumerate(result.results, 1):
        share = max(room // 2, min(room, 2000)) if number < len(result.results) else room
        blocks.append(_block(number, one, share, style))
        room -= min(len(one.code or ""), share)
    shown = fitting(blocks, style)
    notes = []
    if len(shown) < len(blocks):
        notes.append(f"{len(blocks) - len(shown)} more did not fit. Narrow the question.")
    elif result.more:
        notes.append(f"For more: {style.call('find_implementation', **asked, limit=3 * len(blocks))}")
    if result.results[0].code is None and not all(one.exists for one in result.results):
        notes.append(
            f"To print code that is gone: {style.call('find_implementation', **asked, show_code=True)}"
        )
    return "\n\n".join([head, *shown, *map(style.dim, notes)])


def _block(number: int, one: Implementation, room: int, style: Style) -> str:
    name = qualified_name(one.owner, one.name)
    labels = [one.kind, *["test"] * (one.test and one.kind != "test")]
    title = f"{number}. {style.accent(f'{one.path}:{one.line}')}  {style.bold(name) + ' ' if name else ''}"
    mark = style.good(f" canonical for {one_line(', '.join(one.canonical_for), 80)}") * one.canonical
    lines = [f"{title}({', '.join(labels)}){mark}"]
    if one.code is None:
        lines += [style.quote(text, "   ") for text in (one.signature, one.doc) if text]
    facts = [f"matched {one.why}", _state(one, style)]
    if others := [name for name in one.capabilities if f"{name}: " not in one.why]:
        facts.append(f"uses {', '.join(others)}")
    if one.copies > 1:
        facts.append(f"{one.copies} copies")
    if one.written_at is not None:
        facts.append(f"session {one.short_id_} {one.session_action} it on {one.written_at.day()}")
    lines.append("   " + " · ".join(facts))
    if one.code is not None:
        lines.append(_code(one, one.code, room, style))
    return "\n".join(lines)


def _state(one: Implementation, style: Style) -> str:
    if one.source == "disk":
        return "on disk" if one.exists else style.bad("gone from disk")
    copy = (
        "a transcript's copy" if one.source == "transcript" else "a fragment from edits, lines not the file's"
    )
    return f"on disk; this is {copy}" if one.exists else f"{style.bad('gone from disk')}; {copy}"


def _code(one: Implementation, code: str, room: int, style: Style) -> str:
    quoted = style.quote(code, "   ")
    if len(quoted) <= room or not style.for_model:
        return quoted
    kept = quoted[: outside_marker(quoted, room)].rpartition("\n")[0]
    left = counted(quoted.count("\n") - kept.count("\n"), "more line")
    return f"{kept}\n   [{left}. Ask for one symbol by name, or run `sessionmcp code show` on the path.]"


def _nothing(result: Implementations, asked: dict[str, str], style: Style) -> str:
    in_use = ", ".join(f"{name} ({files})" for name, files in list(result.available.items())[:60])
    lines = []
    if result.query or result.capability:
        lines.append(f"No code matches {_question(asked)}.{_suggestions(result)}{_canonical(result)}")
    lines.append(
        "Try a symbol's name, a few words for what it does, a purpose such as payments, or a service."
    )
    if in_use:
        example = style.call("find_implementation", capability=next(iter(result.available)))
        lines.append(f"Capabilities in use (files): {in_use}. For one: {example}")
    else:
        lines.append("`sessionmcp code index PATH` adds a folder to the code index.")
    return "\n".join(lines)


def _question(asked: dict[str, str]) -> str:
    return ", ".join(f'{name} "{one_line(value, 120)}"' for name, value in asked.items()).removeprefix(
        "query "
    )


def _suggestions(result: Implementations) -> str:
    return f" Near capabilities: {', '.join(result.suggestions)}." if result.suggestions else ""


def _canonical(result: Implementations) -> str:
    marks = result.canonical[:5]
    return "".join(
        f"\ncanonical.json names {one_line(mark.place, 300)} for {mark.capability}." for mark in marks
    )
