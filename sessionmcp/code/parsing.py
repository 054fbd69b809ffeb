"""From source to its definitions and imports, through tree-sitter and one query a language.

A query captures a definition as `@function`, `@class` or `@type`. Its `@name` and `@body` are the
fields of those names unless it captures them too, and it may capture an `@owner`. `@scope` is a block
that only names the owner of what it holds, and `@unnamed` a function named by where it stands.
An `@import` is the module that a `@statement` names, or an `@expression` within a statement.
"""

import os
import re
import time
from functools import cache
from importlib import import_module
from itertools import pairwise
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node

from sessionmcp.code.languages import LANGUAGES
from sessionmcp.code.unnamed import naming_of
from sessionmcp.errors import SessionMcpError

_ROLES = frozenset(("function", "class", "type", "scope", "unnamed"))
_CHUNK_BYTES = 16_384
_PARSE_SECONDS = 1.5
_DEEPEST_AFTER_ERROR = 200
_DECLARED = re.compile(rb"(?:\{[^{}]*\}|\b[\w$]+)\s*=\s*(?:await\s+|[\w$]+\()?\Z")
# Where a definition may start: after a blank line or a closing brace, or at a keyword.
_PIECE_START = re.compile(
    rb"(?:\n[ \t]*\n|\n\}[;)]*\n)(?=[ \t]{0,4}[A-Za-z@/#])"
    rb"|\n(?=[ \t]{0,4}(?:async |export |pub )?(?:def|class|function|func|fn|fun) )"
)


class Definition(NamedTuple):
    start: int
    end: int
    role: str
    name: str
    owner: str
    name_start: int
    name_end: int
    body_start: int


class Import(NamedTuple):
    module: str
    start: int
    end: int
    """The extent of the whole statement."""


class Parsed(NamedTuple):
    root: Node
    definitions: list[Definition]
    """In order, each before those that it holds."""
    imports: list[Import]


def parse(language: str, source: bytes) -> Parsed:
    reader = _Reader(language, source)
    root = reader.read(0, len(source))
    if root.has_error:
        # An unclosed bracket can swallow all that follows it, so read that stretch again in pieces.
        for start, end in _damaged(root, source):
            cuts = [start, *(cut.end() for cut in _PIECE_START.finditer(source, start, end)), end]
            for piece in pairwise(cuts if len(cuts) > 2 or start else ()):
                reader.read(*piece)
    ordered = sorted(reader.definitions.values(), key=lambda found: (found.start, -found.end))
    return Parsed(root, ordered, list(dict.fromkeys(reader.imports)))


def reserved_words(language: str) -> set[bytes]:
    """The tokens that a language's grammar spells out."""
    grammar = _grammar(language)[0].language
    assert grammar is not None
    kinds = (kind for kind in range(grammar.node_kind_count) if not grammar.node_kind_is_named(kind))
    return {(grammar.node_kind_for_id(kind) or "").encode() for kind in kinds}


class _Reader:
    def __init__(self, language: str, source: bytes) -> None:
        self._parser, self._query = _grammar(language)
        self._opening = b"<?php " if language == "php" else b""
        self._source, self._depth = source, LANGUAGES[language].depth
        self._shift = 0
        self.definitions: dict[int, Definition] = {}
        self.imports: list[Import] = []

    def read(self, start: int, end: int) -> Node:
        """Parse a stretch of the source, and add what is new in it."""
        opening = self._opening if start else b""
        piece, self._shift = opening + self._source[start:end], start - len(opening)
        root = _parsed(self._parser, piece)
        for _, captured in _matches(self._query, root, self._depth):
            if "import" in captured:
                self._add_import(captured)
            else:
                self._add_definition(captured)
        return root

    def _add_import(self, captured: dict[str, list[Node]]) -> None:
        module = captured["import"][0]
        start, end = self._extent((captured.get("statement") or captured["expression"])[0])
        if "expression" in captured:
            start = _statement_start(self._source, start)
        name = self._text(module).partition(" as ")[0].strip("\"'`<>")
        self.imports.append(Import(name, start, end))

    def _add_definition(self, captured: dict[str, list[Node]]) -> None:
        (role,) = _ROLES.intersection(captured)
        node = captured[role][0]
        body = captured["body"][0] if "body" in captured else node.child_by_field_name("body")
        name = captured["name"][0] if "name" in captured else node.child_by_field_name("name")
        if role == "unnamed":
            role, (node, name) = "function", naming_of(node) or (node, None)
        if name is None or not (whole_name := self._text(name)):
            return
        owner, short = "", whole_name
        if not whole_name.isidentifier():
            owner, _, short = (" ".join(part.split()) for part in whole_name.rpartition("::"))
        name_end = name.end_byte + self._shift
        at = name_end - len(short.encode())
        if at not in self.definitions:
            start, end = self._extent(node)
            owner = self._text(captured["owner"][0]) if "owner" in captured else owner
            body_start = body.start_byte + self._shift if body else end
            self.definitions[at] = Definition(
                start, end, role, short.strip("\"'"), owner, at, name_end, body_start
            )

    def _extent(self, node: Node) -> tuple[int, int]:
        return node.start_byte + self._shift, node.end_byte + self._shift

    def _text(self, node: Node) -> str:
        start, end = self._extent(node)
        return self._source[start : min(end, start + 200)].decode(errors="ignore")


def _parsed(parser: tree_sitter.Parser, source: bytes) -> Node:
    if len(source) <= _CHUNK_BYTES:
        return parser.parse(source).root_node
    deadline = time.process_time() + _PARSE_SECONDS

    def feed(offset: int, _: object) -> bytes:
        # Error recovery can take quadratic time. Ending the input early keeps what was read so far.
        return source[offset : offset + _CHUNK_BYTES] if time.process_time() < deadline else b""

    tree = parser.parse(feed)
    # Nodes read their text through `feed` too.
    deadline = float("inf")
    return tree.root_node


def _matches(query: tree_sitter.Query, root: Node, depth: int) -> list[tuple[int, dict[str, list[Node]]]]:
    cursor = tree_sitter.QueryCursor(query, match_limit=256)
    cursor.set_max_start_depth(_DEEPEST_AFTER_ERROR if root.has_error else depth)
    if not root.has_error or root.end_byte <= _CHUNK_BYTES:
        return cursor.matches(root)
    # Walking an error that has thousands of children takes quadratic time.
    deadline = time.process_time() + _PARSE_SECONDS
    return cursor.matches(root, progress_callback=lambda _: time.process_time() > deadline)


def _statement_start(source: bytes, offset: int) -> int:
    """Where the declaration starts that an expression such as `require("x")` is the value of."""
    found = _DECLARED.search(source, max(0, offset - 400), offset)
    return found.start() if found else offset


def _damaged(root: Node, source: bytes) -> list[tuple[int, int]]:
    """The outermost errors that span lines, widened to whole lines."""
    found, pending = [], [root]
    while pending:
        node = pending.pop()
        if not node.is_error:
            pending += [child for child in node.children if child.has_error]
        elif source.find(b"\n", node.start_byte, node.end_byte) >= 0:
            end = _PIECE_START.search(source, node.end_byte)
            found.append((source.rfind(b"\n", 0, node.start_byte) + 1, end.end() if end else len(source)))
    return found


@cache
def _grammar(name: str) -> tuple[tree_sitter.Parser, tree_sitter.Query]:
    row = LANGUAGES[name]
    module, function = row.grammar.split(":")
    try:
        language = tree_sitter.Language(getattr(import_module(f"tree_sitter_{module}"), function)())
    except (ImportError, ValueError) as error:
        raise SessionMcpError(f"Cannot load the {name} grammar ({error}). Reinstall sessionmcp.") from error
    return tree_sitter.Parser(language), tree_sitter.Query(language, "".join(map(_query, row.query.split())))


def _query(stem: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), "queries", f"{stem}.scm"), encoding="utf-8") as file:
        return file.read()
