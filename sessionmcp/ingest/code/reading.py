"""Reading changed files into the code index, and analysing stored texts that wait for it."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from sessionmcp.code.capabilities import capability_table
from sessionmcp.code.languages import language_of
from sessionmcp.code.records import Analysis, Symbol
from sessionmcp.code.roots import excluded_folders
from sessionmcp.code.selection import is_generated
from sessionmcp.code.stamp import analysis_stamp
from sessionmcp.config import Settings
from sessionmcp.ingest.code.listing import Listed, list_folders, newest_within, read_text
from sessionmcp.ingest.code.roots import Tree
from sessionmcp.ingest.vault.rescrub import rescrub
from sessionmcp.ingest.vault.sightings import learn_values
from sessionmcp.model import MARKER_CLOSE, MARKER_OPEN, Redacted
from sessionmcp.secrets.found import Found
from sessionmcp.secrets.gate import Gate
from sessionmcp.store.code.files import (
    Location,
    add_tree_file,
    drop_tree_files,
    save_tree,
    tree_sources,
    tree_versions,
)
from sessionmcp.store.code.sources import (
    AnalysisRows,
    Source,
    add_source,
    note_change,
    pack_analysis,
    pack_source,
    read_source,
    save_analysis,
    stale_sources,
    unpack_text,
)
from sessionmcp.store.database import Database, writing
from sessionmcp.store.vault import VAULT
from sessionmcp.text.clean import printable
from sessionmcp.text.projects import names_project

if TYPE_CHECKING:
    from sessionmcp.code.analysis import Analyser

Item = TypeVar("Item")
Result = TypeVar("Result")

_FILES_PER_COMMIT = 3000
_SOURCES_PER_ROUND = 20_000
# One visit to a huge repository should not cost minutes and gigabytes unasked.
_SESSION_TREE_BYTES = 50 << 20
_BYTES_WORTH_A_FORK = 300_000


class _Read(NamedTuple):
    source: Source
    secrets: list[Found]


class TreeReader:
    def __init__(self, settings: Settings, db: Database, gate: Gate) -> None:
        self._settings, self._db, self._gate = settings, db, gate
        self._secrets: list[Found] = []
        self._has_learned = False
        self.symbols_added = 0
        self._capabilities = capability_table(settings.capabilities)
        self._stamp = analysis_stamp(self._capabilities)
        self._is_excluded = cache(partial(names_project, excluded_folders(settings)))
        self._folder_name = cache(self._name)

    def read(self, trees: list[Tree]) -> list[str]:
        """Returns why any folder could not be read."""
        problems = []
        changed: list[tuple[Tree, Listed]] = []
        gone: list[tuple[Tree, set[int]]] = []
        listings = list_folders([tree.folder for tree in trees], self._is_excluded)
        for tree, listed in zip(trees, listings, strict=True):
            if isinstance(listed, Exception):
                # One unreachable folder must not hold up the rest. It keeps its rows until the next refresh.
                problems.append(str(listed))
                continue
            if not tree.chosen:
                listed = newest_within(listed, _SESSION_TREE_BYTES)
            with self._db:
                save_tree(self._db, tree.id, self._name(tree.folder), self._name(tree.project), tree.chosen)
            known = tree_versions(self._db, tree.id)
            changed += [(tree, file) for file in listed if file.version not in known]
            gone.append((tree, known.difference(file.version for file in listed)))
        if changed:
            self._take_in(changed)
        # Only now, so that a changed file is found throughout, and its unchanged functions keep their links.
        with self._db:
            for tree, versions in gone:
                drop_tree_files(self._db, tree.id, versions)
        return problems

    def analyse_stale(self, wanted: set[int]) -> None:
        """The one way to an analysis: for new code, a new analyser and new capabilities alike."""
        stale = stale_sources(self._db, self._stamp, wanted)
        for start in range(0, len(stale), _SOURCES_PER_ROUND):
            numbers = stale[start : start + _SOURCES_PER_ROUND]
            sources = [(number, read_source(self._db, number)) for number in numbers]
            sources.sort(key=lambda item: -item[1].lines)
            size = 4 * sum(len(source.packed) for _, source in sources)
            self._run(self._analyse_source, self._save_source, sources, size)

    def _take_in(self, changed: list[tuple[Tree, Listed]]) -> None:
        """Texts first and analyses after: a text that is stored already is then not parsed again."""
        changed.sort(key=lambda item: -item[1].size)
        self._run(self._read_file, self._save_file, changed, sum(file.size for _, file in changed))
        if self._has_learned:
            # One file's secret may stand in another, and is far cheaper to remove before it is analysed.
            rescrub(self._settings, self._gate)
        self.analyse_stale(tree_sources(self._db))

    @cached_property
    def _analyser(self) -> "Analyser":
        from sessionmcp.code.analysis import Analyser

        return Analyser(self._capabilities)

    def _run(
        self,
        work: Callable[[Item], Result],
        save: Callable[[Item, Result | None], None],
        items: Sequence[Item],
        size: int,
    ) -> None:
        def attempt(item: Item) -> Result | None:
            try:
                return work(item)
            except (ValueError, LookupError, RecursionError):
                # A file that defeats the analyser must not stop this refresh and every later one.
                return None

        results: Iterator[tuple[Item, Result | None]] = ((item, attempt(item)) for item in items)
        if size > _BYTES_WORTH_A_FORK:
            from sessionmcp.ingest.code.workers import in_parallel

            results = in_parallel(attempt, items)
        while first := next(results, None):
            with self._db:
                for item, result in chain([first], islice(results, _FILES_PER_COMMIT)):
                    save(item, result)
                note_change(self._db)
                self._learn_secrets()

    def _learn_secrets(self) -> None:
        """So that they are removed everywhere. They get no entry: the vault lists what sessions saw."""
        if self._secrets:
            # The vault commits first: a file that is recorded as read is not read again.
            with writing(self._settings, VAULT) as vault, vault:
                learn_values(vault, self._gate, self._secrets)
            self._secrets.clear()
            self._has_learned = True

    def _read_file(self, item: tuple[Tree, Listed]) -> _Read | None:
        path = os.path.join(item[0].folder, item[1].relative)
        text = printable(read_text(path) or "")
        language = language_of(path, text)
        if not text or not language or is_generated(text):
            return None
        clean = _with_original_lines(self._gate.redact(text, printable(path)), text)
        secrets = [found for found in self._gate.take_found() if found.spreads]
        return _Read(pack_source(language, clean), secrets)

    def _save_file(self, item: tuple[Tree, Listed], read: _Read | None) -> None:
        tree, file = item
        source = None
        if read:
            self._secrets += read.secrets
            source = add_source(self._db, read.source)
        relative = self._name(file.relative)
        location = Location(
            Redacted(os.path.join(self._folder_name(tree.folder), relative)),
            self._folder_name(tree.project),
            Redacted(self._folder_name(tree.prefix) + relative),
        )
        add_tree_file(self._db, tree.id, file.version, location, source, file.modified)

    def _analyse_source(self, item: tuple[int, Source]) -> AnalysisRows:
        return pack_analysis(self._analyser.analyse(item[1].language, unpack_text(item[1].packed)))

    def _save_source(self, item: tuple[int, Source], analysis: AnalysisRows | None) -> None:
        bare = Analysis([Symbol("", "", "file", 1, item[1].lines, "", "")], [])
        analysis = analysis or pack_analysis(bare)
        save_analysis(self._db, item[0], analysis, self._stamp)
        self.symbols_added += len(analysis.symbols)

    def _name(self, path: str) -> Redacted:
        return self._gate.redact_quietly(printable(path))


def _with_original_lines(clean: Redacted, original: str) -> Redacted:
    """Pad where a secret of several lines became one marker, so that line numbers match the file's."""
    missing = original.count("\n") - clean.count("\n")
    if missing <= 0:
        return clean
    before, after = original.split("\n"), clean.split("\n")
    lines: list[str] = []
    for line, following in zip(after, [*after[1:], ""], strict=True):
        at = len(lines)
        lines.append(line)
        if missing and line != before[at]:
            tail, head = line.rpartition(MARKER_CLOSE)[2], following.partition(MARKER_OPEN)[0]
            for extra in range(missing + 1):
                next_line = before[at + extra + 1 : at + extra + 2] or [""]
                resumes = next_line[0].startswith(head) if head != following else next_line[0] == following
                if resumes and before[at + extra].endswith(tail):
                    lines += [""] * extra
                    missing -= extra
                    break
    return Redacted("\n".join(lines))
