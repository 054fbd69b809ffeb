"""A function as clone detection sees it: a byte for each token, and a sketch of its words."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Set
from functools import cache
from hashlib import blake2b
from itertools import compress, product
from operator import itemgetter
from zlib import crc32

from sessionmcp.code.languages import LANGUAGES
from sessionmcp.code.records import LITERAL, MEMBER, NAME, NOTHING, Shape

_LEAST_LINES = 3
_LEAST_TOKENS, _MOST_TOKENS = 28, 6000
_LEAST_VARIETY = 15
# A long list of typed parameters would make any two methods of one interface look alike.
_PARAMETER_TOKENS = 8
_RUN_KEYS, _ANCHOR_KEYS = 14, 6
_RUN_LENGTH = 8
# Multiplying by six bytes, with the carries, makes each byte a hash of the last eight.
_RUN_MIXER = 0x9E3779B97F4B

_EVERY_BYTE = bytes(range(256))
_ZERO_IS_SET = b"1".ljust(256, b"0")

_NOTHING = bytes([NOTHING])
_IS_NAME = bytes(code in (NAME, MEMBER) for code in range(256))
_IS_ANCHOR = bytes(code in (MEMBER, LITERAL) for code in range(256))
# Each counts only in the languages whose grammar has it.
_KEYWORDS = frozenset(
    b"and as assert async await begin break case catch class continue def default defer del delete do done "
    b"elif else elsif end ensure esac except fi finally fn for foreach fun func function go goto guard if "
    b"in instanceof is lambda loop new not or raise range rescue return select switch then throw "
    b"try typeof unless until when while with yield".split()
)
_MODIFIERS = frozenset(b"const final let mut val var".split())
_CONSTANTS = frozenset(b"true false True False null nil None NULL nullptr undefined".split())
_first_byte = itemgetter(0)

# Sets of bytes are spelled out, which `re` tests faster than `\w` and `\s`.
_WORD = rb"[0-9A-Za-z_$\x80-\xff]"
# Taking the gaps as well spares the search from trying every alternative at every space.
# A comment or a docstring matches as an empty token.
_TOKEN = (
    rb"[\t-\r ,;]*+(?:(%(word)s++|[(){}\[\]]|\.%(word)s*+|->%(word)s++|[-+*%%=<>!&|^?:]++"
    rb'|(?!%(opening)s)(?:"(?>(?:[^"\\\n]++|\\.)*)"?|`[^`]*+`?|%(quoted)s|.))|%(prose)s|\Z)'
)
_QUOTED = rb"'(?>(?:[^'\\\n]++|\\.)*)'?"
# Where a lone quote also marks a lifetime or separates digits.
_CHARACTER = rb"'(?:[^'\\\n]|\\[^'\n]{1,9}|\\')'"
# What opens prose, and its rest.
_PROSE = {
    b"#": rb"[^\n]*",
    b"//": rb"[^\n]*",
    rb"/\*": rb"[^*]*+(?:\*(?!/)[^*]*+)*(?:\*/)?",
    b'"""': rb'[^"]*+(?:"(?!"")[^"]*+)*(?:""")?',
    b"'''": rb"[^']*+(?:'(?!'')[^']*+)*(?:''')?",
}
_COMMENTS = {"#": [b"#"], "//": [b"//", rb"/\*"], "both": [b"#", b"//", rb"/\*"]}


class ShapeReader:
    def __init__(self, language: str, reserved: Set[bytes]) -> None:
        self._tokens = _token_pattern(language).findall
        self._classes = {
            **_operator_classes(),
            **{token: _own_class(token) for token in (b".", *_KEYWORDS & reserved)},
            **dict.fromkeys(_CONSTANTS, LITERAL),
            **dict.fromkeys(_MODIFIERS & reserved, NOTHING),
        }
        self._by_first_byte = bytes(map(_class_by_first_byte, _EVERY_BYTE))
        self._call, self._anchored_call = (bytes([code, _own_class(b"(")]) for code in (NAME, MEMBER))

    def read(self, parameters: bytes, body: bytes) -> tuple[Iterable[bytes], Shape | None]:
        """The names that a function uses, and its shape unless it is too trivial to call a clone."""
        tokens = [
            *filter(None, self._tokens(parameters)[:_PARAMETER_TOKENS]),
            *filter(None, self._tokens(body)),
        ]
        unless_listed = bytes(map(_first_byte, tokens)).translate(self._by_first_byte)
        classes = bytes(map(self._classes.get, tokens, unless_listed))
        used = compress(tokens, classes.translate(_IS_NAME))
        structure = classes.replace(_NOTHING, b"")
        if (
            not _LEAST_TOKENS <= len(structure) <= _MOST_TOKENS
            or body.count(b"\n") + 1 < _LEAST_LINES
            # A table of constants, or a run of assignments, says the same few things again and again.
            or len(runs := _sampled_runs(structure)) < _LEAST_VARIETY
        ):
            return dict.fromkeys(used), None
        names = Counter(used)
        is_anchor = classes.replace(self._call, self._anchored_call).translate(_IS_ANCHOR)
        anchors = array("I", sorted(set(map(crc32, compress(tokens, is_anchor)))))
        naming = crc32(array("I", names.values()), crc32(structure))
        keys = array("I", [naming, *runs[:_RUN_KEYS]]) + anchors[:_ANCHOR_KEYS]
        digest = int.from_bytes(blake2b(b" ".join(tokens), digest_size=7).digest())
        sketches = _bit_set(array("I", map(crc32, names))), _bit_set(anchors)
        return names, Shape(digest, structure, naming, *sketches, keys.tobytes())


def _token_pattern(language: str) -> re.Pattern[bytes]:
    has_characters = language in ("rust", "c", "cpp")
    openings = [*_COMMENTS[LANGUAGES[language].comments], b'"""', *[b"'''"] * (not has_characters)]
    parts = {
        b"word": _WORD,
        b"quoted": _CHARACTER if has_characters else _QUOTED,
        b"opening": b"|".join(openings),
        b"prose": b"|".join(opening + _PROSE[opening] for opening in openings),
    }
    return re.compile(_TOKEN % parts)


@cache
def _operator_classes() -> dict[bytes, int]:
    operators = (bytes(run) for size in (1, 2, 3) for run in product(b"-+*%=<>!&|^?:", repeat=size))
    return {operator: _own_class(operator) for operator in operators}


def _own_class(token: bytes) -> int:
    return 4 + crc32(token) % 252


def _class_by_first_byte(first: int) -> int:
    if first in b"\"'`0123456789":
        return LITERAL
    if first in b".-":
        return MEMBER
    if first in b"(){}[]+*/%=<>!&|^?:@~\\":
        return _own_class(bytes([first]))
    return NOTHING if first in b"#" else NAME


def _bit_set(hashes: "array[int]") -> bytes:
    """One of 256 bits for each hash."""
    chosen = hashes.tobytes()[::4]
    # A translation table marks all the chosen bytes in one call: it is zero at those, and only there.
    marked = bytes.maketrans(b"\0" + chosen, b"\1" + bytes(len(chosen)))
    return int(marked.translate(_ZERO_IS_SET), 2).to_bytes(32)


def _sampled_runs(structure: bytes) -> list[int]:
    """Keys of the runs of tokens whose hashes are least, which similar structures mostly agree on."""
    mixed = int.from_bytes(structure, "little") * _RUN_MIXER
    hashes = mixed.to_bytes(len(structure) + _RUN_LENGTH, "little")[_RUN_LENGTH - 1 : len(structure)]
    absent = _EVERY_BYTE.translate(None, hashes)
    least = _EVERY_BYTE.translate(None, absent)[:_LEAST_VARIETY]
    return [crc32(structure[start : start + _RUN_LENGTH]) for start in map(hashes.find, least)]
