"""Removing what a terminal would obey, or a reader not see."""

from sessionmcp.text.patterns import compiled

# Left uncompiled, since a search rarely needs them and compiling takes longer than it does.
_ESCAPE = r"\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|[(-+].)"
_HIDDEN = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]"
"""Control characters, direction overrides and the byte-order mark."""
_PLAIN_BYTES = bytes({9, 10, *range(32, 127)})


def printable(text: str) -> str:
    """`text` as valid Unicode with plain newlines, and without escapes or control characters."""
    # Dropping the plain bytes first is many times faster than looking at every character.
    rare = text.encode("utf-8", "surrogatepass").translate(None, _PLAIN_BYTES)
    if not rare or (rest := rare.decode("utf-8", "surrogatepass")).isprintable():
        return text
    odd = {character for character in set(rest) if not character.isprintable()}
    if "\x1b" in odd:
        text = compiled(_ESCAPE).sub("", text)
    if "\r" in odd:
        text = text.replace("\r\n", "\n")
    for character in odd:
        if character in "\r\u2028\u2029":
            text = text.replace(character, "\n")
        elif compiled(_HIDDEN).match(character):
            text = text.replace(character, "")
    return text.encode(errors="replace").decode()
