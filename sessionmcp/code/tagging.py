"""Finding capabilities in a parsed file, and the functions that use them."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

import hyperscan
from tree_sitter import Node

from sessionmcp.code.capabilities import Capability
from sessionmcp.code.parsing import Definition, Import, Parsed

Tags = dict[Definition | None, dict[str, str]]
"""Capabilities with their evidence, for each definition. `None` is the file as a whole."""

_ONLY_WORDS = bytes(byte if chr(byte).isalnum() or byte == 95 or byte > 127 else 32 for byte in range(256))
_MODULE_PARTS = re.compile(r"::|[./\\:]")
_IMPORT_WORDS = frozenset(
    b"import from as use using require require_once const let var type static include await extern crate "
    b"pub self default function global".split()
)
_ASSIGNED = re.compile(
    rb"(?:^|\s)((?:self\.|this\.|\$this->|@)?)\$?(\w+)(?:\s*:\s*[\w.<>\[\]| ]+?)?"
    rb"\s*(?::|\|\|)?=\s*(?:await |new )*\Z"
)
_VALUE_START = re.compile(rb"""f?["'`]\S*\Z|[\w.]+\Z""")
_URL_START = re.compile(rb"""(?:["'`]|[\s=](?=\w+://))(?:[\w+]+://(?:[^\s/"']*@)?)?(?:[\w${}%-]+\.)*\Z""")
_PROSE = ("comment", "jsx_text", "heredoc_body", "heredoc_content", "text", "regex_pattern")
_MOST_USES = 200


class _Sign(NamedTuple):
    capability: str
    kind: str
    text: str


class Tagger:
    def __init__(self, table: list[Capability]) -> None:
        self._modules: dict[tuple[str, ...], list[str]] = {}
        self._signs: list[_Sign] = []
        for row in table:
            for module in row.imports.split():
                self._modules.setdefault(_parts(module), []).append(row.name)
            for kind, texts in (("host", row.hosts), ("call", row.calls), ("command", row.commands)):
                self._signs += [_Sign(row.name, kind, text) for text in texts.split()]

    def tag(self, language: str, source: bytes, parsed: Parsed) -> Tags:
        found = _FileTags(language, source, parsed)
        for sign in self._signs_in(source):
            found.add_sign(sign)
        for statement in parsed.imports:
            for capability in self._imported(language, source, statement):
                found.add_import(capability, statement)
        return found.finish()

    def _signs_in(self, source: bytes) -> list[_Sign]:
        """Only these need a closer look."""
        present: set[int] = set()
        if self._signs:
            self._finder.scan(source, lambda index, *_: present.add(index))
        return [self._signs[index] for index in sorted(present)]

    @cached_property
    def _finder(self) -> hyperscan.Database:
        spelled = [(one, at) for at, sign in enumerate(self._signs) for one in _spellings(sign.text.encode())]
        spellings, indexes = map(list, zip(*spelled, strict=True))
        finder = hyperscan.Database(mode=hyperscan.HS_MODE_BLOCK)
        finder.compile(spellings, indexes, flags=hyperscan.HS_FLAG_SINGLEMATCH, literal=True)
        return finder

    def _imported(self, language: str, source: bytes, statement: Import) -> list[str]:
        if language == "bash" or statement.module.startswith((".", "/")):
            return []
        parts = _parts(statement.module)
        # A Go module starts with where it is hosted, which says nothing of what it does.
        shortest = 2 if language == "go" and "." in statement.module else 1
        names = [
            name for end in range(shortest, len(parts) + 1) for name in self._modules.get(parts[:end], ())
        ]
        if language == "python" and source.startswith(b"from", statement.start):
            # `from google.cloud import storage` names the module in two halves.
            for word in source[statement.start : statement.end].partition(b" import")[2].split(b","):
                names += self._modules.get((*parts, word.strip(b" ()\n").split(b" ")[0].decode().lower()), ())
        return names


class _FileTags:
    def __init__(self, language: str, source: bytes, parsed: Parsed) -> None:
        self._language, self._source, self._parsed = language, source, parsed
        self._holders = [found for found in parsed.definitions if found.role != "scope"]
        self._starts = [found.start for found in self._holders]
        self._tags: Tags = {}
        self._followed: set[tuple[str, bytes, Definition | None]] = set()

    def add_sign(self, sign: _Sign) -> None:
        if sign.kind == "command" and self._language != "bash":
            return
        for start in self._occurrences(sign.text.encode(), open_ended=sign.kind == "host"):
            if not (node := self._code_at(start)):
                continue
            if sign.kind == "host":
                fits, evidence = self._starts_address(start, node), f"connects to {sign.text}"
            elif sign.kind == "command":
                fits = node.parent is not None and node.parent.type == "command_name"
                evidence = f"runs {sign.text}"
            else:
                fits = not _is_text(node) and not self._is_declaration(start)
                evidence = f"calls {sign.text.rstrip('(')}" + ")" * ('("' in sign.text)
            if fits:
                self._use(sign.capability, evidence, start)

    def add_import(self, capability: str, statement: Import) -> None:
        evidence = f"imports {statement.module}"
        scope = self._note(capability, evidence, statement.start)
        for name in _bound_names(self._source[statement.start : statement.end], statement.module):
            self._follow(capability, evidence, name, scope)

    def finish(self) -> Tags:
        """The file keeps only the tags that no definition in it took."""
        taken = {name for holder, tags in self._tags.items() if holder for name in tags}
        self._tags[None] = {name: why for name, why in self._tags.get(None, {}).items() if name not in taken}
        return self._tags

    def _use(self, capability: str, evidence: str, start: int) -> None:
        """Tag a use. A client or address kept in a global or a field passes the tag on to its users."""
        holder = self._note(capability, evidence, start)
        before = self._line_before(start)
        assigned = _ASSIGNED.search(_VALUE_START.sub(b"", before)) if b"=" in before else None
        if assigned and (assigned[1] or holder is None or holder.role != "function"):
            self._follow(capability, evidence, assigned[1] + assigned[2])

    def _follow(self, capability: str, evidence: str, name: bytes, scope: Definition | None = None) -> None:
        if (capability, name, scope) in self._followed or len(self._followed) > _MOST_USES:
            return
        self._followed.add((capability, name, scope))
        for start in self._occurrences(name):
            if (scope and not scope.start <= start < scope.end) or self._is_foreign_member(start):
                continue
            # Asking the tree is slow, and most uses stand in a function that has its tag already.
            if capability in self._tags.get(self._holder(start), ()) and b"=" not in self._line_before(start):
                continue
            if (node := self._code_at(start)) and not _is_text(node) and not self._is_declaration(start):
                self._use(capability, evidence, start)

    def _note(self, capability: str, evidence: str, offset: int) -> Definition | None:
        holder = self._holder(offset)
        self._tags.setdefault(holder, {}).setdefault(capability, evidence)
        return holder

    def _holder(self, offset: int) -> Definition | None:
        for at in reversed(range(bisect_right(self._starts, offset))):
            if self._holders[at].end > offset:
                return self._holders[at]
        return None

    def _occurrences(self, text: bytes, open_ended: bool = False) -> Iterator[int]:
        """Where `text` stands as whole words."""
        starts_word, ends_word = _is_word(text[:1]), _is_word(text[-1:])
        for match in islice(_literal_matches(self._source, text), _MOST_USES):
            if starts_word and _is_word(self._source[match - 1 : match]):
                continue
            after = self._source[match + len(text) : match + len(text) + 2]
            if not ends_word or not (_is_word(after[:1]) or (open_ended and re.match(rb"[.-]\w", after))):
                yield match

    def _code_at(self, offset: int) -> Node | None:
        """None within a comment."""
        node = self._parsed.root.descendant_for_byte_range(offset, offset + 1)
        return None if node is None or _is_prose(node) else node

    def _line_before(self, offset: int) -> bytes:
        return self._source[max(0, offset - 120) : offset].rpartition(b"\n")[2]

    def _is_foreign_member(self, start: int) -> bool:
        source = self._source
        return source.endswith(b".", 0, start) and not source.endswith((b"self.", b"this."), 0, start)

    def _starts_address(self, start: int, node: Node) -> bool:
        """Whether a host opens a string, as an address does and a sentence does not."""
        opening = _URL_START.search(self._source[max(0, start - 120) : start])
        if self._language == "bash":
            while node.parent is not None and node.type != "command":
                node = node.parent
            return bool(opening) and not self._source.startswith((b"echo", b"printf"), node.start_byte)
        return opening is not None and opening[0][:1] in b"\"'`" and _is_text(node)

    def _is_declaration(self, start: int) -> bool:
        last = bisect_right(self._starts, start)
        return last > 0 and self._holders[last - 1].name_start == start


def _spellings(text: bytes) -> tuple[bytes, ...]:
    return (text, text.replace(b'"', b"'")) if b'"' in text else (text,)


def _literal_matches(source: bytes, text: bytes) -> Iterator[int]:
    for spelling in _spellings(text):
        start = source.find(spelling)
        while start >= 0:
            yield start
            start = source.find(spelling, start + 1)


def _is_word(character: bytes) -> bool:
    return bool(character.translate(_ONLY_WORDS).strip())


def _is_prose(node: Node) -> bool:
    string = node.parent
    if node.type in _PROSE or "comment" in node.type or (string is not None and "comment" in string.type):
        return True
    # A string that is a whole statement is a docstring.
    holder = string.parent if string is not None and string.type == "string" else None
    return holder is not None and holder.type == "expression_statement"


def _is_text(node: Node) -> bool:
    return "str" in node.type and node.type != "struct" and "constr" not in node.type


@lru_cache(4096)
def _parts(module: str) -> tuple[str, ...]:
    return tuple(filter(None, _MODULE_PARTS.split(module.lower().removeprefix("npm:"))))


def _bound_names(statement: bytes, module: str) -> list[bytes]:
    """The names through which code may reach an imported module."""
    parts = [part for part in _MODULE_PARTS.split(module) if part and not re.fullmatch(r"v\d+|h|hpp", part)]
    rest = statement.replace(module.encode(), b" ", 1).translate(_ONLY_WORDS).split()
    names = [word for word in rest if word not in _IMPORT_WORDS]
    if names or not parts:
        return names
    last = parts[-1].removeprefix("go-").removesuffix("-go")
    return [name.encode() for name in (last, last.capitalize(), *([module] if "." in module else []))]
