"""The values that a name has had, ranked, each with its reasons."""

from typing import NamedTuple

from sessionmcp.errors import SessionMcpError, UsageError
from sessionmcp.model import Moment
from sessionmcp.ops.vault.view import (
    VaultView,
    best_name,
    by_fingerprint,
    fingerprint_in,
    name_key,
    project_names,
)
from sessionmcp.secrets.masking import HIDDEN
from sessionmcp.store import vault_queries
from sessionmcp.store.archive.sessions import current_project, short_id
from sessionmcp.store.vault import ENV_FILE, LOST, EntryRow, SightingRow
from sessionmcp.text.projects import working_folder


class Candidate(NamedTuple):
    rank: int
    name: str
    value: str
    """Masked unless the answer says that it is revealed."""
    fingerprint: str
    service: str
    reason: str
    placeholder: bool
    lost: bool
    """Its transcript was deleted before the keyring was first unlocked, so only its mask is left."""
    current: bool
    """A `.env` file held it when last read."""
    in_project: bool
    local: bool
    projects: tuple[str, ...]
    first_seen: Moment
    last_seen: Moment
    sessions: int
    # The call site: one place where it was seen.
    origin: str
    session_id: str
    short_id_: str
    path: str
    usage: str

    def __repr__(self) -> str:
        return f"Candidate({self.name!r}, {self.fingerprint})"


def ranked_candidates(view: VaultView, key_name: str, project: str | None) -> list[Candidate]:
    """Masked, the likeliest first. `key_name` may be a fingerprint. Raises if there is none."""
    named = _named(view, key_name)
    everywhere = view.sightings_of(named)
    if project:
        roots = view.project_roots(project, (seen for group in everywhere.values() for seen in group))
    else:
        roots = set(filter(None, [current_project(view.index, working_folder())]))
    entries = vault_queries.entries(view.vault, named)
    candidates = [_candidate(view, entries[one], named[one], everywhere[one], roots) for one in named]

    def order(candidate: Candidate) -> tuple[object, ...]:
        # A project that was asked for counts for more than the one the user happens to be in.
        elsewhere = not candidate.in_project
        return (
            *(candidate.placeholder, candidate.lost),
            *(bool(project) and elsewhere, not candidate.current, elsewhere),
            *(candidate.local, -candidate.last_seen, candidate.fingerprint),
        )

    return [candidate._replace(rank=rank) for rank, candidate in enumerate(sorted(candidates, key=order), 1)]


def only_candidate(candidates: list[Candidate], how_to_choose: str) -> Candidate:
    """The one candidate, or a refusal that lists them."""
    if len(candidates) == 1:
        return candidates[0]
    choices = "".join(
        f"\n  {one.fingerprint}  {one.value}  {', '.join(one.projects[:3])}: {one.reason}"
        for one in candidates
    )
    raise SessionMcpError(f"{candidates[0].name} has {len(candidates)} values. {how_to_choose}{choices}")


def _named(view: VaultView, key_name: str) -> dict[str, list[SightingRow]]:
    wanted = name_key(key_name[:300])
    if not wanted:
        raise UsageError("Give a credential's name, such as STRIPE_API_KEY, or its fingerprint.")
    names = view.by_name()
    if wanted in names:
        return by_fingerprint(names[wanted])
    if (prefix := fingerprint_in(key_name)) and (fingerprint := view.resolve(prefix)):
        entry = vault_queries.entries(view.vault, [fingerprint]).get(fingerprint)
        if entry and entry.kept:
            return view.sightings_of([fingerprint])
        raise SessionMcpError(
            f"The vault does not keep that value. `sessionmcp creds fp {fingerprint}` says why."
        )
    if any(name_key(one.name) == wanted for one in vault_queries.blocked_values(view.vault)):
        raise SessionMcpError("That credential was forgotten. `sessionmcp creds blocked` says when and why.")
    from difflib import get_close_matches

    near = sorted(name for name in names if wanted in name) or get_close_matches(wanted, names, 5, 0.7)
    if near:
        choices = ", ".join(best_name(names[name]) for name in near[:12])
        raise SessionMcpError(f"No credential has exactly that name. Did you mean {choices}?")
    raise SessionMcpError(
        "No credential has that name. `sessionmcp creds list` shows the names, "
        "and `sessionmcp scan-env` reads the .env files of known projects."
    )


def _candidate(
    view: VaultView, entry: EntryRow, named: list[SightingRow], everywhere: list[SightingRow], roots: set[str]
) -> Candidate:
    here = [seen for seen in named if seen.project in roots]
    site = max(here or named, key=lambda seen: (seen.current, bool(seen.usage), seen.last_at))
    current = [seen for seen in (site, *named) if seen.current]
    last_seen = Moment(max(seen.last_at for seen in everywhere))
    reasons = ["placeholder" if entry.placeholder else "real value"]
    if current:
        reasons.append(f"in the current {current[0].path.rpartition('/')[2]}")
    elif any(seen.origin == ENV_FILE for seen in named):
        reasons.append("no longer in its .env file")
    else:
        reasons.append("from a session")
    if roots:
        reasons.append("this project" if here else "another project")
    if entry.local or "://" in entry.masked:
        reasons.append("localhost" if entry.local else "remote")
    return Candidate(
        rank=0,
        name=best_name(named),
        value=entry.masked or HIDDEN,
        fingerprint=entry.fingerprint,
        service=entry.service,
        reason=", ".join([*reasons, f"last seen {last_seen.day()}"]),
        placeholder=bool(entry.placeholder),
        lost=entry.sealed == LOST,
        current=bool(current),
        in_project=bool(here),
        local=bool(entry.local),
        projects=project_names(named),
        first_seen=Moment(min(seen.first_at for seen in everywhere)),
        last_seen=last_seen,
        sessions=len({seen.session_id for seen in everywhere} - {""}),
        origin=site.origin,
        session_id=site.session_id,
        short_id_=site.session_id and short_id(view.index, site.session_id),
        path=site.path,
        usage=site.usage,
    )
