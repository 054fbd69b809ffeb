"""Fitting tables and long lines to a terminal's width."""

import re
from collections.abc import Sequence

from sessionmcp.text.width import display_width, fit, wrapped

GAP = "  "
_RESET = "\x1b[0m"
_PAINT = re.compile(r"(\x1b\[[\d;]*m)")
_FIGURE = re.compile(r"[\d,.:\- hms]*")
_DATE = re.compile(r"\d{4}-\d\d")
_READABLE, _READABLE_LAST, _NARROWEST = 10, 22, 4
# A command is there to be copied, so it stays on one line.
_COMMAND = re.compile(r"`sessionmcp [^`]*`|(?<=: )sessionmcp .*")
# What later rows line up after: a list's mark, a column of labels, or plain indentation.
_HANGING = re.compile(r" *(?:- |\d+\. )|.{0,21}  (?! )| *")


def aligned(lines: Sequence[Sequence[str]], room: int) -> list[str]:
    widths = _column_widths(lines, room)
    return [GAP.join(fit(line[at], size) for at, size in widths.items()).rstrip() for line in lines]


def _column_widths(lines: Sequence[Sequence[str]], room: int) -> dict[int, int]:
    """The columns to show, by index. The first of `lines` is the header.

    Free text gives way first. Then counts are left out, from the right, so that the text stays readable.
    The first column, which names the row, and the dates are never cut or left out.
    """
    columns = list(zip(*lines, strict=True))
    widths = {index: max(map(display_width, cells)) for index, cells in enumerate(columns)}
    figures = [index for index in widths if index and all(map(_FIGURE.fullmatch, columns[index][1:]))]
    counts = [index for index in figures if not any(map(_DATE.match, columns[index]))]
    texts = [index for index in widths if index and index not in figures]

    def excess(of: dict[int, int]) -> int:
        return sum(of.values()) + len(GAP) * (len(of) - 1) - room

    readable = {index: _READABLE_LAST if index == len(columns) - 1 else _READABLE for index in texts}
    while counts and excess({at: min(size, readable.get(at, size)) for at, size in widths.items()}) > 0:
        del widths[counts.pop()]
    while texts and excess(widths) > 0:
        roomiest = max(texts, key=lambda index: widths[index] / readable[index])
        if widths[roomiest] <= _NARROWEST:
            del widths[texts.pop(0)]
        else:
            widths[roomiest] -= 1
    return widths


def wrap_line(line: str, width: int, quote_mark: str) -> str:
    """`line` broken between words. Its colours, its indentation and its quote mark carry on."""
    pieces = _PAINT.split(line)
    plain = "".join(pieces[::2])
    if display_width(plain) <= width:
        return line
    indent = len(plain) - len(plain.lstrip(" "))
    if plain.startswith("> ", indent) or " > " in plain[:width]:
        indent += 0 if plain.startswith("> ", indent) else len(GAP)
        hanging, cells, breakable = f"{' ' * indent}{quote_mark} ", indent + 2, plain
    else:
        cells = display_width(_HANGING.match(plain)[0])  # type: ignore[index]
        hanging, breakable = " " * cells, _COMMAND.sub(lambda found: found[0].replace(" ", "_"), plain)
    if cells > width // 2:
        return line
    paints = [paint for paint, text in zip(["", *pieces[1::2]], pieces[::2], strict=True) for _ in text]
    rows = wrapped(breakable, width, cells, split_words=False)
    return f"\n{hanging}".join(_repainted(plain[start:end], paints[start:end]) for start, end in rows)


def _repainted(text: str, paints: list[str]) -> str:
    pieces, current = [], _RESET
    for character, paint in zip(text, paints, strict=True):
        if (paint or _RESET) != current:
            pieces += [_RESET] * (_RESET not in (current, paint)) + [paint]
            current = paint
        pieces.append(character)
    return "".join(pieces) + _RESET * (current != _RESET)
