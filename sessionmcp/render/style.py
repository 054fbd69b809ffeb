"""Who is reading: a terminal, a pipe or a model. Renderers differ between them only through this."""

import sys
from collections.abc import Sequence

from sessionmcp.light_typing import NamedTuple
from sessionmcp.model import Excerpt

# For each MCP tool, the command and its leading positional argument.
_COMMANDS = {
    "search_sessions": ("search", "query"),
    "get_session": ("session", "session_id"),
    "list_sessions": ("sessions", ""),
    "find_tool_call": ("tool", "pattern"),
    "get_timeline": ("timeline", "topic"),
    "synthesize_topic": ("synth", "query"),
    "track_evolution": ("evolution", "topic"),
    "find_implementation": ("code find", "query"),
    "list_duplication": ("code dup", ""),
    "list_credentials": ("creds list", ""),
    "get_credential": ("creds get", "key_name"),
    "lookup_secret": ("creds fp", "fingerprint"),
    "index_stats": ("stats", ""),
}


class Style(NamedTuple):
    colour: bool = False
    width: int | None = None
    """The terminal's columns. None where lines may be any length."""
    for_model: bool = False

    def bold(self, text: str) -> str:
        return self._painted("1", text)

    def dim(self, text: str) -> str:
        return self._painted("2", text)

    def accent(self, text: str) -> str:
        return self._painted("36", text)

    def good(self, text: str) -> str:
        return self._painted("32", text)

    def bad(self, text: str) -> str:
        return self._painted("31", text)

    def highlighted(self, excerpt: Excerpt) -> str:
        pieces, done = [], 0
        for start, end in excerpt.highlights:
            pieces += [excerpt.text[done:start], self._painted("1;33", excerpt.text[start:end])]
            done = end
        return "".join([*pieces, excerpt.text[done:]])

    def quote(self, text: str, indent: str = "") -> str:
        """Old text, marked line by line so that it cannot pass for part of the answer."""
        return "\n".join(f"{indent}{self.dim('>')} {line}".rstrip() for line in text.splitlines() or [""])

    def call(self, tool: str, /, **arguments: object) -> str:
        """How this reader asks a follow-up question: an MCP call or the same as a command."""
        if self.for_model:
            return f"{tool}({', '.join(f'{name}={_literal(value)}' for name, value in arguments.items())})"
        command, positional = _COMMANDS[tool]
        if arguments.get("view") == "digest":
            command = "digest"
            del arguments["view"]
        words = ["sessionmcp", command]
        if positional in arguments:
            words.append(_shell_word(arguments.pop(positional)))
        for name, value in arguments.items():
            words.append("--" + name.removesuffix("_only").replace("_", "-"))
            if value is not True:
                words.append(_shell_word(value))
        return " ".join(words)

    def table(self, header: Sequence[str], body: Sequence[Sequence[object]]) -> str:
        """Aligned columns of plain cells, cut to the terminal's width. A model gets no padding."""
        lines = [[" ".join(str(cell).split()) for cell in row] for row in (header, *body)]
        if self.for_model:
            return "\n".join(" | ".join(line) for line in lines)
        from sessionmcp.render.layout import aligned

        head, *rest = aligned(lines, self.width or sys.maxsize)
        return "\n".join([self.bold(head), *rest])

    def wrap(self, answer: str) -> str:
        """A finished answer, with lines too long for the terminal broken between words."""
        if not self.width:
            return answer
        from sessionmcp.render.layout import wrap_line

        return "\n".join(wrap_line(line, self.width, self.dim(">")) for line in answer.split("\n"))

    def _painted(self, code: str, text: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.colour and text else text


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def _literal(value: object) -> str:
    import json

    return json.dumps(value, ensure_ascii=False)


def _shell_word(value: object) -> str:
    word = str(value)
    # Ids and numbers, which end most answers, are spared loading `shlex`.
    if word.isascii() and word.replace("-", "").replace("/", "").isalnum():
        return word
    import shlex

    return shlex.quote(word)
