"""A definition's signature and the first line of its documentation."""

import re

from sessionmcp.code.parsing import Definition
from sessionmcp.text.clip import one_line

_DOCSTRING = re.compile(rb"""[rRuU]?("{3}|'{3}|"|')\s*([^\n]{0,400})""")
_COMMENT_STARTS = (b"//", b"/*", b"* ", b"*/", b"# ", b"##")
_ATTRIBUTE_STARTS = (b"@", b"#[", b"[", b"template")
_MARKUP = re.compile(r"\*\**/$|</?summary>|@brief\s|\\brief\s")
_LEADING_ATTRIBUTES = re.compile(rb"(?:(?:@[\w.]+(?:\([^\n]*\))?|#?\[[^\n]*\])\s+)*")
_COMMENT = re.compile(r"(?m)(?:^|\s)(?:(?:#|//) .*|/\*[*\s][\s\S]*?(?:\*/|\Z))")
_OPENING_BREAK, _CLOSING_BREAK = re.compile(r"\(\n\s*"), re.compile(r",?\n\s*\)")
_NOT_DOCUMENTATION = ("@", "<", "Copyright", "SPDX", "-*-", "eslint", "MARK:", "frozen_string_literal")
_MOST_COMMENT_LINES = 400
_HEADER_BYTES = 3000


def signature(source: bytes, found: Definition) -> str:
    attributes = _LEADING_ATTRIBUTES.match(source, found.start, found.name_start)
    start = attributes.end() if attributes else found.start
    head = source[start : min(found.body_start, start + 600)].decode(errors="ignore")
    if found.body_start == found.end:
        head = head.partition("\n")[0]
    elif "\n" in head:
        if "# " in head or "// " in head or "/*" in head:
            head = _COMMENT.sub("", head)
        if "\n" in head.rstrip():
            head = _CLOSING_BREAK.sub(")", _OPENING_BREAK.sub("(", head))
    return one_line(head, 200).rstrip(" :{;=")


def documentation(language: str, source: bytes, found: Definition) -> str:
    if language == "python" and (text := _docstring(source, found.body_start)):
        return text
    comment: list[bytes] = []
    end = source.rfind(b"\n", max(0, found.start - 200), found.start)
    while end > 0 and len(comment) < _MOST_COMMENT_LINES:
        reach = end - 400 if end > 400 else 0
        start = source.rfind(b"\n", reach, end)
        line = source[start + 1 or reach : end].strip()
        if _is_comment(line):
            comment.append(line)
        elif comment or not line.startswith(_ATTRIBUTE_STARTS):
            break
        end = start
    return _first_line(comment[::-1]) if 0 < len(comment) < _MOST_COMMENT_LINES else ""


def file_documentation(language: str, source: bytes) -> str:
    comment, offset = [], 0
    for line in source[:_HEADER_BYTES].split(b"\n"):
        if _is_comment(line.strip()):
            comment.append(line.strip())
        elif line.strip() and not line.startswith((b"#!", b"<?php")):
            break
        offset += len(line) + 1
    if language == "python" and (text := _docstring(source, offset)):
        return text
    return "" if b"opyright" in b"".join(comment) else _first_line(comment)


def _is_comment(line: bytes) -> bool:
    return line.startswith(_COMMENT_STARTS) or line in (b"*", b"#")


def _docstring(source: bytes, offset: int) -> str:
    found = _DOCSTRING.match(source, offset)
    return one_line(found[2].partition(found[1])[0].decode(errors="ignore"), 160) if found else ""


def _first_line(comment: list[bytes]) -> str:
    for line in comment:
        text = _MARKUP.sub("", line.lstrip(b"/*#! \t").decode(errors="ignore")).strip(" \t-=─")
        if any(map(str.isalpha, text)) and not text.startswith(_NOT_DOCUMENTATION):
            return one_line(text, 160)
    return ""
