"""One look through the data folder for secrets."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from sessionmcp.background import LAST_REFRESH
from sessionmcp.config import Settings
from sessionmcp.errors import DamagedStoreError
from sessionmcp.hook_notes import HOOK_FAILURE
from sessionmcp.ingest.vault.scrubbing import SOURCE_CODE, path_of_message
from sessionmcp.secrets.gate import Gate
from sessionmcp.secrets.leak_search import LeakSearch, suspicious_strings, telling_word
from sessionmcp.secrets.master_key import KEYS_FILE, MASTER_KEY_FILE
from sessionmcp.semantic.files import MODEL_FOLDER
from sessionmcp.store import leaks, vault
from sessionmcp.store.archive import rewrite
from sessionmcp.store.archive.schema import INDEX
from sessionmcp.store.code import contents as code
from sessionmcp.store.code.schema import CODE
from sessionmcp.store.database import reading
from sessionmcp.store.raw_bytes import readable_bytes

Evidence = Literal[
    "text", "rule", "terms", "bytes", "compressed", "fragment", "weak", "maybe", "random", "own"
]
LEAKS: tuple[Evidence, ...] = ("text", "rule", "terms", "bytes", "compressed")
"""Any other evidence is only suspicious."""

STORES = (
    (INDEX, rewrite.stored_strings),
    (CODE, code.stored_strings),
    (vault.VAULT, vault.stored_strings),
)
LOGS = (LAST_REFRESH, HOOK_FAILURE)
"""They hold the text of the latest error."""
USERS_OWN_FILE = "config.toml"
# The keys belong in their files even after a session has shown them, and a model's files are public.
_NOT_SEARCHED = (KEYS_FILE, MASTER_KEY_FILE, MODEL_FOLDER + os.sep)


class Lead(NamedTuple):
    file: str
    evidence: Evidence
    fingerprint: str


class Hunt:
    """After `run`, `places` says where each lead was seen."""

    def __init__(
        self, settings: Settings, gate: Gate, strong: Mapping[str, str], weak: Mapping[str, str]
    ) -> None:
        self._settings, self._gate, self._strong = settings, gate, strong
        self.search = LeakSearch(strong, weak, gate.known)
        self.places: dict[Lead, dict[str, None]] = defaultdict(dict)
        self.rules: dict[str, str] = {}
        self.unread: list[str] = []
        self.files = self.bytes = self.strings = 0
        self._fragments_in_text: set[str] = set()

    def run(self) -> "Hunt":
        # Bytes first: opening a database folds its log into it.
        files = [file for file in _files_in(self._settings.home) if not file.startswith(_NOT_SEARCHED)]
        fragments = [lead for file in files for lead in self._read_file(file)]
        for schema, stored_strings in STORES:
            try:
                with reading(self._settings, schema) as db:
                    for place, text in stored_strings(db):
                        self._read_text(schema.file, place, text)
                    for name, value in self._strong.items():
                        word = "" if name in self._fragments_in_text else telling_word(value)
                        if (schema is INDEX and leaks.is_in_search_terms(db, value)) or (
                            schema is CODE and word and leaks.is_in_code_terms(db, word)
                        ):
                            self._note(schema.file, "terms", name)
            except DamagedStoreError:
                self.unread.append(schema.file)
        # A fragment that stored text holds has been reported there, and rightly has its search term.
        for file, _, name in fragments:
            if name not in self._fragments_in_text and not any(
                Lead(file, e, name) in self.places for e in LEAKS
            ):
                self._note(file, "terms" if ".db" in file else "fragment", name)
        return self

    def _read_file(self, file: str) -> set[Lead]:
        fragments = set()
        path = self._settings.path(file)
        try:
            for was_compressed, piece in readable_bytes(path, self.search.longest):
                for sign in self.search.find(piece):
                    if sign.extent == "whole":
                        evidence: Evidence = "compressed" if was_compressed else "bytes"
                        self._note(file, "own" if file == USERS_OWN_FILE else evidence, sign.fingerprint)
                    elif sign.extent == "fragment" and file != USERS_OWN_FILE:
                        fragments.add(Lead(file, "fragment", sign.fingerprint))
            if file in LOGS:
                with open(path, encoding="utf-8", errors="replace") as log:
                    self._read_text(file, "", log.read())
            self.files, self.bytes = self.files + 1, self.bytes + os.path.getsize(path)
        except FileNotFoundError:
            pass  # A reader closed its database meanwhile, and the log went with it.
        except OSError:
            self.unread.append(file)
        return fragments

    def _read_text(self, file: str, place: str, text: str) -> None:
        self.strings += 1
        signs = self.search.find(text.encode())
        whole = {sign.fingerprint for sign in signs if sign.extent == "whole"}
        for name, extent, _, _ in signs:
            if extent == "fragment":
                self._fragments_in_text.add(name)
            # The vault names services, and `postgres` is a password too.
            if extent == "whole" or (name not in whole and (extent, file) != ("weak", vault.VAULT.file)):
                self._note(file, "text" if extent == "whole" else extent, name, place)
        claimed = set()
        path = SOURCE_CODE if file == CODE.file else path_of_message(text)
        for finding in self._gate.detector.find(text, path):
            value = text[finding.start : finding.end]
            if finding.role == "secret" and (name := self._gate.fingerprint(value)) not in whole:
                claimed.add(value)
                self.rules[name] = finding.name or finding.rule
                self._note(file, "rule" if finding.confident else "maybe", name, place)
        if any(
            self._gate.fingerprint(value) not in whole for value in set(suspicious_strings(text)) - claimed
        ):
            self._note(file, "random", "", place)

    def _note(self, file: str, evidence: Evidence, fingerprint: str, place: str = "") -> None:
        self.places[Lead(file, evidence, fingerprint)][place] = None


def _files_in(home: str) -> Iterator[str]:
    """Every regular file, relative to `home`. Links are not followed."""
    for folder, _, names in os.walk(home):
        for path in sorted(os.path.join(folder, name) for name in names):
            if os.path.isfile(path) and not os.path.islink(path):
                yield os.path.relpath(path, home)
