"""Removing what a terminal would obey, or a reader not see."""

from sessionmcp.text.patterns import compiled

# Left uncompiled, since a search rarely needs them and compiling takes longer than it does.
_ESCAPE = r"\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|[(-+].)"
_CONTROL_BYTES = bytes({*range(32), 127} - {9, 10, 13})
# C1 controls, direction overrides and the byte-order mark, in UTF-8 by their first bytes:
# looking for one byte is many times faster than looking for a set of characters.
_HIDDEN = (
    (b"\xc2", rb"\xc2[\x80-\x9f]"),
    (b"\xe2", rb"\xe2(?:\x80[\xaa-\xae]|\x81[\xa6-\xa9])"),
    (b"\xef", rb"\xef\xbb\xbf"),
)


def printable(text: str) -> str:
    """`text` as valid Unicode with plain newlines, and without escapes or control characters."""
    if text.isprintable():
        return text
    if "\x1b" in text:
        text = compiled(_ESCAPE).sub("", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    data = text.replace("\u2028", "\n").replace("\u2029", "\n").encode(errors="replace")
    for first_byte, pattern in _HIDDEN:
        if first_byte in data:
            data = compiled(pattern).sub(b"", data)
    return data.translate(None, _CONTROL_BYTES).decode()
