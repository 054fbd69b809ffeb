"""How much a word looks like a password, whatever stands around it."""

from enum import IntEnum
from functools import lru_cache

from sessionmcp.secrets import values
from sessionmcp.secrets.names import word_set
from sessionmcp.secrets.rules.rule import compiled

_NUMBERED = (
    r"[A-Za-z]+[-_.]?\d\d|\d{2,8}[A-Za-z]{4,}|[a-z][\w-]*[#@]\d\d"
    r"|(?:[a-z]+_)+[a-z]*\d+|[a-z-]+-(?:0\d+|\d{8})"
)
_WORDS_AND_NUMBER = r"[A-Za-z]{3,}(?:[-_.][A-Za-z]{3,})*[-_.]?\d{2,8}"
_LEET = r"(?=.*[A-Z])[A-Za-z]+(?:\d[a-z]+[A-Z]?[a-z]*){2,}\d*"
_WITH_SYMBOL = r"(?=.*\d)(?=.*[a-z])!?[A-Za-z\d][\w-]*[!@#$%^&*+?][\w!@#$%^&*+?~-]*"
_OTHER = r"""(?x)
    (?:0x)?[\da-f]+ | [a-z][\w-]*@(?:v?\d|[a-z][a-z\d-]*)                       # a commit, package or host
    | [a-z]+-[a-z]+-[1-9][05]0 | [A-Z]+\d+ | RFC.*                              # a CSS class or a code
    | [A-Z]+-\d+ | [a-z]+-[a-z-]+\#\d+                                          # a ticket
    | (?i:issue|bug|ticket|order|build|pull|task|pr|line|step|job|run|case)[\#_-]?\d+!?
    | [\w-]*%\d*[sdx] | [\w-]+[*+?] | .*(?:\*\*|\+\+|&&).*                      # a format or pattern
    | [a-z]\w*[*+^&%!](?:\d|0x\w+) | \d+[*+^&%\#]\w+ | \d[\w.]*[ep]\+\d+i?   # a sum
    | .*%(?:eth|en\d|[23][A-F]$|[23][\dA-F].*%[23]).*                           # part of an address
"""
# `Outer$Inner1`, `shop#123`, `bitSize16+size`, `my%20file`
_COULD_BE_CODE = (
    r"[\w-]+\$[A-Za-z_][\w$]*|[a-z][\w-]*#(?:\d+|[a-z-]+\d)"
    r"|\w+[*+&][A-Za-z]\w*|[a-z]+[*+]\d+0|.*(?:_|%[23][\dA-F][A-Za-z]).*"
)
_RESOURCES = word_set(
    """prod production dev staging test mock tls cert db api app auth worker server service node cluster keys
    creds secret config mysql postgres redis cache backup release main session user login proc agent"""
)


class Shape(IntEnum):
    PLAIN = 0
    MIXED = 1  # `hunter2`, `x7!`
    NUMBERED = 2  # `Maple24`, but also `Safari17`
    LIKELY = 3  # `Maple2024`, `river-stone-88`, `k3Jd8sLq0Zx`
    UNMISTAKABLE = 4  # `Maple#2024`, `r1ver!Stone`


@lru_cache(maxsize=1024)
def shape_of(word: str) -> Shape:
    if not 4 <= len(word) <= 48 or values.is_technical(word):
        return Shape.PLAIN
    is_random = len(word) >= 10 and word.isalnum() and values.word_share(word) < 0.45
    if not (values.looks_chosen(word) or (is_random and values.is_scrambled(word))):
        return Shape.PLAIN
    if values.is_reference(word) or values.is_placeholder(word) or values.is_location(word):
        return Shape.PLAIN
    if len(word) < 7 or _names_a_resource(word) or compiled(_OTHER).fullmatch(word):
        return Shape.MIXED
    if compiled(_NUMBERED).fullmatch(word):
        return Shape.NUMBERED
    if compiled(_WITH_SYMBOL).fullmatch(word):
        is_code = (
            compiled(_COULD_BE_CODE).fullmatch(word) and values.word_share(word.rstrip("0123456789")) > 0.6
        )
        return Shape.LIKELY if is_code or len(word) > 24 else Shape.UNMISTAKABLE
    # Longer random words have a rule of their own.
    if (is_random and len(word) <= 24) or compiled(f"{_WORDS_AND_NUMBER}|{_LEET}").fullmatch(word):
        return Shape.LIKELY
    return Shape.MIXED


def _names_a_resource(word: str) -> bool:
    """`prod-mysql-2024`, `auth-worker-101`"""
    parts = word.split("-")
    return len(parts) > 1 and word.islower() and not _RESOURCES.isdisjoint(parts)
