"""Questions about the vault. Only revealing a value needs the master key."""

from collections import defaultdict
from typing import Literal, NamedTuple

from sessionmcp.config import Settings
from sessionmcp.errors import SessionMcpError
from sessionmcp.model import Moment
from sessionmcp.ops.vault.candidates import Candidate, ranked_candidates
from sessionmcp.ops.vault.view import (
    VaultView,
    best_name,
    name_key,
    open_view,
    project_names,
    required_fingerprint,
)
from sessionmcp.secrets.fingerprint import FINGERPRINT_LENGTH
from sessionmcp.secrets.master_key import MASTER_KEY_FILE, read_keys
from sessionmcp.store import vault, vault_queries
from sessionmcp.store.archive.schema import position_of
from sessionmcp.store.archive.sessions import short_id
from sessionmcp.store.markers import marker_places
from sessionmcp.store.vault import EntryRow, SightingRow
from sessionmcp.text.projects import project_name

Status = Literal["stored", "waiting", "lost", "not_kept", "blocked", "forgotten", "foreign"]


class Credential(NamedTuple):
    name: str
    service: str
    kind: Literal["secret", "setting"]
    values: int
    """How many different real values the name has had."""
    conflict: bool
    """One project has given the name several real values."""
    differs_by_project: bool
    in_env_file: bool
    projects: tuple[str, ...]
    last_seen: Moment
    fingerprints: tuple[str, ...]


class CredentialList(NamedTuple):
    credentials: tuple[Credential, ...]
    service: str | None
    key_name: str | None
    project: str | None
    services: tuple[str, ...]
    """Every service in the vault, whatever the filters."""


class Candidates(NamedTuple):
    key_name: str
    project: str | None
    revealed: bool
    candidates: tuple[Candidate, ...]


class Place(NamedTuple):
    at: Moment
    project: str
    origin: str
    session_id: str
    short_id_: str
    position: int | None
    """Of the message that holds the marker. A file that was read is not kept, and has none."""
    path: str


class Secret(NamedTuple):
    fingerprint: str
    status: Status
    name: str = ""
    service: str = ""
    rule: str = ""
    masked: str = ""
    part_of: tuple[str, ...] = ()
    """Names of the credentials, such as a URL, that hold it."""
    usage: str = ""
    reason: str = ""
    """Why the user blocked it."""
    places: tuple[Place, ...] = ()


class VaultStatus(NamedTuple):
    credentials: int
    """Names with a real value."""
    values: int
    conflicts: int
    blocked: int
    waiting: int
    """Values that cannot be encrypted until the keyring is unlocked."""
    key_place: Literal["keyring", "file", "locked", "none"]
    key: str
    """Where the master key is, as a phrase for people."""


def list_credentials(
    settings: Settings, service: str | None = None, key_name: str | None = None, project: str | None = None
) -> CredentialList:
    """Names, never values. A filter matches any part of a service or name."""
    with open_view(settings) as view:
        entries, groups = vault_queries.kept_entries(view.vault), list(view.by_name().values())
        if project:
            roots = view.project_roots(project, (seen for group in groups for seen in group))
            groups = [[seen for seen in group if seen.project in roots] for group in groups]
    credentials = _credentials(groups, entries)
    matching = [
        one
        for one in credentials
        if name_key(key_name or "") in name_key(one.name)
        and any(name_key(service or "") in name_key(word) for word in (one.service, one.name))
    ]
    services = sorted({one.service for one in credentials} - {""})
    return CredentialList(tuple(matching), service, key_name, project, tuple(services))


def get_credential(
    settings: Settings, key_name: str, project: str | None = None, reveal: bool = False
) -> Candidates:
    with open_view(settings) as view:
        candidates = ranked_candidates(view, key_name, project)
    if reveal:
        from sessionmcp.ops.vault.access import read_values

        values = read_values(settings, [candidate.fingerprint for candidate in candidates])
        candidates = [
            one._replace(value=values.get(one.fingerprint, one.value), lost=one.fingerprint not in values)
            for one in candidates
        ]
    return Candidates(candidates[0].name, project, reveal, tuple(candidates))


def lookup_secret(settings: Settings, fingerprint: str) -> Secret:
    """What a marker stands for and where it appears, never its value."""
    prefix = required_fingerprint(fingerprint)
    with open_view(settings) as view:
        found = view.resolve(prefix)
        sightings = view.sightings_of([found]).get(found, []) if found else []
        places = _places(view, found or prefix, sightings)
        for blocked in vault_queries.blocked_values(view.vault):
            if blocked.fingerprint == found:
                return Secret(found, "blocked", blocked.name, reason=blocked.reason, places=places)
        if found and (entry := vault.entry(view.vault, found)):
            holders = view.sightings_of(vault_queries.holders_of(view.vault, found))
            return Secret(
                fingerprint=found,
                status=_status(view, entry),
                name=best_name(sightings),
                service=entry.service,
                rule=entry.rule,
                masked=entry.masked,
                part_of=tuple(dict.fromkeys(map(best_name, holders.values()))),
                usage=max(sightings, key=lambda seen: (seen.naming != "mention", bool(seen.usage))).usage,
                places=places,
            )
        if places:
            return Secret(
                prefix, "forgotten" if vault.is_traced(view.vault, prefix) else "foreign", places=places
            )
    raise SessionMcpError(
        f"No secret here has the fingerprint {prefix}. Each installation makes its own fingerprints, so the "
        "marker may come from another machine: ask there. It may also belong to a session that was forgotten."
    )


def vault_status(settings: Settings) -> VaultStatus:
    with open_view(settings) as view:
        entries = vault_queries.kept_entries(view.vault)
        credentials = [one for one in _credentials(list(view.by_name().values()), entries) if one.values]
        blocked = {value.asked_for for value in vault_queries.blocked_values(view.vault)}
    values = {fingerprint for one in credentials for fingerprint in one.fingerprints}
    counts = (
        *(len(credentials), len(values), sum(one.conflict for one in credentials), len(blocked)),
        sum(entries[fingerprint].sealed is None for fingerprint in values),
    )
    keys = read_keys(settings)
    if not keys or not keys.place:
        return VaultStatus(*counts, "none", "not created yet; the first index does that")
    if keys.place == "file":
        where = f"in the key file {settings.path(MASTER_KEY_FILE)} (mode 0600), not in an OS keyring"
        return VaultStatus(*counts, "file", where)
    if keys.public_key:
        return VaultStatus(*counts, "keyring", "in the OS keyring")
    return VaultStatus(*counts, "locked", "waiting for the OS keyring: unlock it and run `sessionmcp index`")


def _credentials(groups: list[list[SightingRow]], entries: dict[str, EntryRow]) -> list[Credential]:
    """Secrets before settings, and names that only ever had a placeholder last."""
    credentials = [_credential(group, entries) for group in groups if group]
    return sorted(credentials, key=lambda one: (not one.values, one.kind, one.name.casefold()))


def _credential(sightings: list[SightingRow], entries: dict[str, EntryRow]) -> Credential:
    real = [seen for seen in sightings if not entries[seen.fingerprint].placeholder]
    latest = sorted(real or sightings, key=lambda seen: (-seen.last_at, seen.fingerprint))
    values = [entries[fingerprint] for fingerprint in dict.fromkeys(seen.fingerprint for seen in latest)]
    # Two tokens that a rule named alike are no conflict, nor are a local and a remote address.
    rivals: dict[tuple[str, bool], set[str]] = defaultdict(set)
    for seen in real:
        if seen.naming == "given":
            rivals[seen.project, entries[seen.fingerprint].local].add(seen.fingerprint)
    by_project = {frozenset(seen.fingerprint for seen in real if seen.project == root) for root, _ in rivals}
    return Credential(
        name=best_name(sightings),
        service=next((entry.service for entry in values if entry.service), ""),
        kind="secret" if any(entry.role == "secret" or entry.holds for entry in values) else "setting",
        values=len(values) if real else 0,
        conflict=any(len(fingerprints) > 1 for fingerprints in rivals.values()),
        differs_by_project=len(by_project) > 1,
        in_env_file=any(seen.current for seen in latest),
        projects=project_names(latest),
        last_seen=Moment(latest[0].last_at),
        fingerprints=tuple(entry.fingerprint for entry in values),
    )


def _status(view: VaultView, entry: EntryRow) -> Status:
    if entry.kept:
        return "stored" if entry.sealed else "lost" if entry.sealed == vault.LOST else "waiting"
    return "forgotten" if vault.is_traced(view.vault, entry.fingerprint) else "not_kept"


def _places(view: VaultView, fingerprint: str, sightings: list[SightingRow]) -> tuple[Place, ...]:
    if len(fingerprint) < FINGERPRINT_LENGTH:
        return ()
    markers = [
        marker
        for name in (fingerprint, *vault_queries.aliases_of(view.vault, fingerprint))
        for marker in marker_places(view.index, name)
    ]
    marked = {(marker.session_id, marker.kind) for marker in markers}
    found = [(m.at, m.project, m.kind, m.thread_id, position_of(m.message), "") for m in markers]
    unmarked = [seen for seen in sightings if (seen.session_id, seen.origin) not in marked]
    others = {(s.last_at, s.project, s.origin, s.session_id, None, s.path) for s in unmarked}
    return tuple(
        Place(Moment(at), project_name(root), origin, id, id and short_id(view.index, id), position, path)
        for at, root, origin, id, position, path in sorted(
            [*found, *others], key=lambda row: (-row[0], row[1:4])
        )
    )
