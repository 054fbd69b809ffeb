"""code.db: its schema. Deleting a row of `files` takes with it everything that only that row needed."""

from sessionmcp.store.database import Database, Schema, scalar

_FORMAT_1 = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- Each distinct text, once. All that hangs on it can be computed again from it.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    language TEXT NOT NULL,
    lines INTEGER NOT NULL,
    text BLOB NOT NULL                  -- redacted and compressed
);
CREATE TABLE analyses (
    source INTEGER PRIMARY KEY REFERENCES sources ON DELETE CASCADE,
    stamp INTEGER NOT NULL,             -- 0 while it is new, and -1 while no answer draws on it
    imports TEXT NOT NULL               -- one a line
);
CREATE INDEX analyses_by_stamp ON analyses (stamp);

CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    project TEXT NOT NULL,
    relative TEXT NOT NULL,
    is_test INTEGER NOT NULL,
    source INTEGER,                     -- NULL for a file on disk that was read and passed over
    origin TEXT NOT NULL CHECK (origin IN ('disk', 'written', 'edited', 'merged', 'fragment')),
    at INTEGER NOT NULL,
    tree INTEGER,                       -- on disk: its tree, and a hash of its path, size and times
    version INTEGER,
    session TEXT,                       -- from transcripts: the session that last changed it,
    contributors TEXT,                  -- on a merged state, all whose code it holds, as JSON,
    settled_at INTEGER                  -- and the time up to which it holds every edit
);
CREATE INDEX files_by_source ON files (source);
-- Newest first, so that an old state meets the one that supersedes it at once.
CREATE INDEX files_by_place ON files (relative, at DESC);
CREATE INDEX files_by_tree ON files (tree, version) WHERE tree IS NOT NULL;

CREATE TABLE trees (
    id INTEGER PRIMARY KEY, folder TEXT NOT NULL, project TEXT NOT NULL, chosen INTEGER NOT NULL
);
CREATE TABLE remembered_roots (folder TEXT PRIMARY KEY) WITHOUT ROWID;

-- What replaying a session's changes to a file needs to carry from one batch to the next.
CREATE TABLE replays (
    file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    seen BLOB NOT NULL,                 -- keys of the changes that a state holds
    edits BLOB                          -- on a fragment, its edits: JSON, compressed
);

CREATE TABLE symbols (
    id INTEGER PRIMARY KEY,
    source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    shape INTEGER,
    name TEXT NOT NULL,
    owner TEXT NOT NULL,
    kind TEXT NOT NULL,
    line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    signature TEXT NOT NULL,
    doc TEXT NOT NULL
);
CREATE INDEX symbols_by_source ON symbols (source);
CREATE INDEX symbols_by_shape ON symbols (shape) WHERE shape IS NOT NULL;
-- With less than full detail, a table without content gives every match the same bm25 score.
CREATE VIRTUAL TABLE symbol_terms USING fts5 (
    whole, name, about, uses, content = '', contentless_delete = 1, tokenize = 'porter ascii'
);
INSERT INTO symbol_terms (symbol_terms, rank) VALUES ('hashsize', 16777216);

CREATE TABLE tags (
    symbol INTEGER REFERENCES symbols ON DELETE CASCADE, capability TEXT, evidence TEXT NOT NULL,
    PRIMARY KEY (symbol, capability)
) WITHOUT ROWID;

CREATE TABLE shapes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest INTEGER NOT NULL UNIQUE,
    structure BLOB NOT NULL,
    naming INTEGER NOT NULL,
    names BLOB NOT NULL,
    anchors BLOB NOT NULL,
    keys BLOB NOT NULL
);
CREATE TABLE unlinked (shape INTEGER PRIMARY KEY);
CREATE TABLE links (
    earlier INTEGER, later INTEGER, strength REAL, PRIMARY KEY (earlier, later)
) WITHOUT ROWID;
CREATE INDEX links_by_later ON links (later);
-- Groups of linked shapes, each named after its central one.
CREATE TABLE families (shape INTEGER PRIMARY KEY, family INTEGER NOT NULL);
CREATE INDEX families_by_family ON families (family);

CREATE TRIGGER file_deleted AFTER DELETE ON files BEGIN
    DELETE FROM sources WHERE id = old.source AND NOT EXISTS (SELECT 1 FROM files WHERE source = old.source);
END;
CREATE TRIGGER symbol_deleted AFTER DELETE ON symbols BEGIN
    DELETE FROM symbol_terms WHERE rowid = old.id;
    DELETE FROM shapes WHERE id = old.shape AND NOT EXISTS (SELECT 1 FROM symbols WHERE shape = old.shape);
END;
CREATE TRIGGER shape_deleted AFTER DELETE ON shapes BEGIN
    INSERT OR IGNORE INTO unlinked
        SELECT later FROM links WHERE earlier = old.id UNION SELECT earlier FROM links WHERE later = old.id;
    DELETE FROM links WHERE earlier = old.id OR later = old.id;
    DELETE FROM unlinked WHERE shape = old.id;
    DELETE FROM families WHERE shape = old.id;
END;
"""

_FORMAT_2 = """
CREATE INDEX files_by_project ON files (project, tree, source);
CREATE INDEX sources_without_text ON sources (id, lines, language);
CREATE INDEX tags_by_capability ON tags (capability, symbol, evidence);
"""

CODE = Schema("code.db", (_FORMAT_1, _FORMAT_2))


def has_work_waiting(db: Database) -> bool:
    """Whether some text has yet to be analysed, or some function to be compared."""
    return bool(scalar(db, "SELECT 1 FROM analyses WHERE stamp = 0 UNION ALL SELECT 1 FROM unlinked LIMIT 1"))


def enlarge_cache(db: Database) -> None:
    """Room for a whole commit of a first index, which would otherwise spill to the log page by page."""
    db.pragma("cache_size", -24_000)
