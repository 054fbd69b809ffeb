"""Making what was learned reach what is already stored. Cheap to import: every refresh asks."""

from typing import TYPE_CHECKING

from sessionmcp.config import Settings
from sessionmcp.secrets.stamp import rules_stamp
from sessionmcp.store import vault
from sessionmcp.store.database import reading
from sessionmcp.store.vault import RULES_APPLIED, SCRUB_UNDER_WAY, VAULT

if TYPE_CHECKING:
    from sessionmcp.secrets.gate import Gate


def scrub_is_due(settings: Settings) -> bool:
    with reading(settings, VAULT) as db:
        return bool(
            vault.fact(db, RULES_APPLIED) != rules_stamp(settings.secret_patterns)
            or vault.fact(db, SCRUB_UNDER_WAY)
            or vault.unscrubbed(db)
            or vault.unplaced(db)
            or vault.waiting(db)
            or not vault.fact(db, vault.KEYS_COPY)
        )


def rescrub(settings: Settings, gate: "Gate", everything: bool = False) -> int:
    """End a run that used `gate`: remove new values from older rows, and apply changed rules.

    What is left to do is kept in the vault, so the next run finishes one that was killed.
    `everything` applies the rules even if they have not changed. Returns how many strings changed.
    """
    from sessionmcp.ingest.vault.scrubbing import scrub_stores
    from sessionmcp.ingest.vault.waiting_values import seal_waiting_values

    seal_waiting_values(settings, gate)
    return scrub_stores(settings, gate, everything)
