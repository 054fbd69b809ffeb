"""The installation's keys.

`vault-keys.json` holds what indexing needs: the fingerprint key and the public half of the master
key. The master key itself is in the OS keyring or, on a machine that has none, in `master.key`.
Functions that write need the writer lock.
"""

import json
import os
import sys

from sessionmcp.config import Settings, replace_private
from sessionmcp.errors import SessionMcpError
from sessionmcp.light_typing import Literal, NamedTuple

KEYS_FILE, MASTER_KEY_FILE = "vault-keys.json", "master.key"
# How long to wait for the keyring when nobody is watching, and when somebody may be typing a password.
UNATTENDED_SECONDS, ATTENDED_SECONDS = 8, 30
NO_KEY_YET = (
    "Credentials cannot be stored until the OS keyring has been unlocked once, and one whose transcript is "
    "deleted before then is lost. Claude Code deletes a transcript after 30 days."
)
HOW_TO_GET_A_KEY = (
    "Unlock the keyring and run `sessionmcp index`, or keep the key in a file with "
    "`sessionmcp creds import-key --key-file`."
)
_KEY_PREFIX = "sessionmcp-master-key-1:"
_DISABLED_BACKENDS = ("keyring.backends.fail.Keyring", "keyring.backends.null.Keyring")

Place = Literal["", "keyring", "file"]


class KeyUnavailableError(SessionMcpError):
    """The master key cannot be had just now. Everything but reading a value goes on without it."""


class Keys(NamedTuple):
    fingerprint_key: str
    account: str
    """Names the master key's item in the keyring."""
    place: Place = ""
    public_key: str = ""
    """Empty until the master key is safely stored."""


class _Reply(NamedTuple):
    state: Literal["absent", "closed", "open"]
    item: str | None = None
    problem: str = "cannot be reached from this session"


def read_keys(settings: Settings) -> Keys | None:
    path = settings.path(KEYS_FILE)
    try:
        with open(path, "rb") as file:
            keys = Keys(**json.load(file))
        bytes.fromhex(keys.fingerprint_key + keys.public_key)
    except FileNotFoundError:
        return None
    except (ValueError, TypeError):
        raise SessionMcpError(
            f"{path} is damaged. Move it away and run `sessionmcp index`, which rebuilds it from the vault."
        ) from None
    return keys


def is_waiting_for_keyring(settings: Settings) -> bool:
    keys = read_keys(settings)
    return bool(keys and keys.place == "keyring" and not keys.public_key)


def save_keys(settings: Settings, keys: Keys) -> Keys:
    replace_private(settings.path(KEYS_FILE), json.dumps(keys._asdict(), indent=2).encode())
    return keys


def new_keys() -> Keys:
    return Keys(os.urandom(32).hex(), f"vault-{os.urandom(6).hex()}")


def key_as_text(master_key: bytes) -> str:
    return _KEY_PREFIX + master_key.hex()


def key_from_text(text: str) -> bytes:
    """The key in what `key_as_text` wrote, however it was saved or pasted since."""
    _, _, digits = "".join(text.split()).lower().partition(_KEY_PREFIX)
    if len(digits) < 64 or digits[:64].strip("0123456789abcdef"):
        raise SessionMcpError(
            f"That is not a master key. `sessionmcp creds export-key` writes one, starting with {_KEY_PREFIX}"
        )
    return bytes.fromhex(digits[:64])


def is_master_key_of(keys: Keys, master_key: bytes) -> bool:
    from sessionmcp.secrets.sealing import public_half

    return public_half(master_key).hex() == keys.public_key


def create_master_key(settings: Settings, keys: Keys) -> Keys:
    """Finish or begin making the master key. `public_key` stays empty while the keyring is closed.

    Each step is on disk before the next, and an item that an interrupted run left in the keyring
    is adopted, so no sequence of crashes and locked keyrings yields two keys.
    """
    from sessionmcp.secrets.sealing import public_half

    item: str | None = key_as_text(os.urandom(32))
    state = None if keys.place else _ask_keyring(keys.account).state
    if keys.place == "file" or state == "absent":
        keys = save_keys(settings, keys._replace(place="file"))
        if not os.path.exists(settings.path(MASTER_KEY_FILE)):
            replace_private(settings.path(MASTER_KEY_FILE), f"{item}\n".encode())
        item = _read_key_file(settings)
    else:
        # Once a keyring has been seen, a later run that cannot reach it waits instead of using a file.
        keys = save_keys(settings, keys._replace(place="keyring"))
        item = None if state == "closed" else _ask_keyring(keys.account, offer=item).item
    if not item:
        return keys
    return save_keys(settings, keys._replace(public_key=public_half(key_from_text(item)).hex()))


def read_master_key(settings: Settings, keys: Keys) -> bytes:
    restore = "`sessionmcp creds import-key FILE` puts back a key that was exported."
    if keys.place == "file":
        item, holder = _read_key_file(settings), settings.path(MASTER_KEY_FILE)
    else:
        reply = _ask_keyring(keys.account)
        if reply.state != "open":
            raise KeyUnavailableError(
                f"The vault's key is in the OS keyring, which {reply.problem}. Unlock it, or run this in "
                "your desktop session. Search and `creds list` work without it."
            )
        item, holder = reply.item, "the OS keyring"
    if not item:
        raise KeyUnavailableError(f"The vault's key is missing from {holder}. {restore}")
    if not is_master_key_of(keys, key_from_text(item)):
        raise KeyUnavailableError(f"The key in {holder} is not this vault's. {restore}")
    return key_from_text(item)


def store_master_key(settings: Settings, keys: Keys, master_key: bytes, in_file: bool) -> Keys:
    """Keep an existing key on this machine: in the keyring, unless there is none or `in_file` is set."""
    item, key_file = key_as_text(master_key), settings.path(MASTER_KEY_FILE)
    # A fresh account, since an item is never replaced and the old one may hold a wrong key.
    account = new_keys().account
    reply = _Reply("absent") if in_file else _ask_keyring(account, item)
    if reply.state == "absent":
        replace_private(key_file, f"{item}\n".encode())
        return save_keys(settings, keys._replace(place="file"))
    if reply.item != item:
        raise KeyUnavailableError(
            f"The OS keyring {reply.problem}. Unlock it, or add --key-file to keep the key in {key_file}."
        )
    keys = save_keys(settings, keys._replace(place="keyring", account=account))
    if os.path.exists(key_file):
        os.remove(key_file)
    return keys


def discard_master_key(settings: Settings) -> None:
    """Remove this installation's item from the keyring, after which no value can be read again."""
    keys = read_keys(settings)
    if keys and keys.place == "keyring":
        reply = _ask_keyring(keys.account, discard=True)
        if reply.state != "open" or reply.item:
            raise KeyUnavailableError(
                f"The OS keyring {reply.problem}. Remove its item sessionmcp / {keys.account} yourself."
            )


def _read_key_file(settings: Settings) -> str | None:
    try:
        with open(settings.path(MASTER_KEY_FILE), encoding="utf-8", errors="replace") as file:
            return file.read()
    except FileNotFoundError:
        return None


def _session_bus() -> str:
    """Other D-Bus clients also try the runtime folder, and some desktops rely on that."""
    if address := os.environ.get("DBUS_SESSION_BUS_ADDRESS"):
        return address
    folder = os.environ.get("XDG_RUNTIME_DIR")
    return f"unix:path={folder}/bus" if folder and os.path.exists(f"{folder}/bus") else ""


def _plainly_no_keyring() -> bool:
    """Spares a tenth of a second of asking, on servers and in containers."""
    if backend := os.environ.get("PYTHON_KEYRING_BACKEND"):
        return backend in _DISABLED_BACKENDS
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return (
        sys.platform == "linux"
        and not _session_bus()
        and not os.path.exists(f"{config}/python_keyring/keyringrc.cfg")
    )


def _ask_keyring(account: str, offer: str | None = None, discard: bool = False) -> _Reply:
    if _plainly_no_keyring():
        return _Reply("absent")
    import subprocess

    seconds = ATTENDED_SECONDS if os.isatty(0) else UNATTENDED_SECONDS
    program = os.path.join(os.path.dirname(__file__), "keyring_call.py")
    request = json.dumps(
        {"account": account, "offer": offer, "discard": discard, "seconds": seconds}
    ).encode()
    environment = {**os.environ, "DBUS_SESSION_BUS_ADDRESS": _session_bus()}
    try:
        done = subprocess.run(
            [sys.executable, "-P", program],
            input=request,
            capture_output=True,
            timeout=seconds,
            env=environment,
        )
        return _Reply(**json.loads(done.stdout))
    except subprocess.TimeoutExpired:
        return _Reply("closed", problem=f"did not answer within {seconds} seconds")
    except ValueError:
        return _Reply("closed", problem="gave no usable answer")
