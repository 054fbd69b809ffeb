"""The links between near copies, and the families that they form."""

from collections.abc import Iterable, Iterator

from sessionmcp.code.records import Shape
from sessionmcp.code.similarity import Keyed, Link
from sessionmcp.store.archive.messages import number_list
from sessionmcp.store.database import Database, column, rows, scalar

_SHAPE = "digest, structure, naming, names, anchors, keys"


def read_shape(db: Database, number: int) -> Shape:
    return Shape._make(rows(db, f"SELECT {_SHAPE} FROM shapes WHERE id = ?", (number,))[0])


def all_shapes(db: Database) -> dict[int, Shape]:
    return {row[0]: Shape._make(row[1:]) for row in db.execute(f"SELECT id, {_SHAPE} FROM shapes")}


def count_shapes(db: Database) -> int:
    return int(scalar(db, "SELECT count(*) FROM shapes"))


def unlinked_shapes(db: Database) -> list[int]:
    """Those that are new or have lost a neighbour."""
    # Ids depend on which worker finished first. Digests make the same code give the same groups.
    return column(db, "SELECT shape FROM unlinked CROSS JOIN shapes ON id = shape ORDER BY digest")


def linked_keys(db: Database) -> Iterator[Keyed]:
    return db.execute("SELECT id, keys FROM shapes WHERE id NOT IN unlinked")


def save_links(db: Database, shapes: Iterable[int], links: list[Link]) -> None:
    """Record that `shapes` have been compared. They leave their families until those are saved again."""
    db.executemany("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", sorted(links))
    listed = number_list(shapes)
    db.execute(f"DELETE FROM families WHERE shape IN ({listed})")
    db.execute(f"DELETE FROM unlinked WHERE shape IN ({listed})")


def all_links(db: Database) -> list[Link]:
    return rows(db, "SELECT earlier, later, strength FROM links")


def save_families(db: Database, members: dict[int, int]) -> None:
    db.executemany("INSERT OR REPLACE INTO families VALUES (?, ?)", sorted(members.items()))
