"""Where things live, and the optional `config.toml`. Loaded once and passed down."""

import os
import sys
from collections.abc import Mapping

from sessionmcp.errors import SessionMcpError
from sessionmcp.light_typing import NamedTuple


class Settings(NamedTuple):
    home: str
    claude_dir: str
    # Each field below is a key of config.toml, described in docs/settings.md.
    transcript_roots: tuple[str, ...] = ()
    include_projects: tuple[str, ...] = ()
    exclude_projects: tuple[str, ...] = ()
    private_titles: tuple[str, ...] = ()
    hide_personal: bool = True
    mirror_deletions: bool = False
    start_digest: bool = True
    secret_patterns: tuple[str, ...] = ()
    code_roots: tuple[str, ...] = ()
    capabilities: Mapping[str, object] = {}
    semantic: bool = False

    def path(self, name: str) -> str:
        """A file in the data folder."""
        return os.path.join(self.home, name)

    def create_home(self) -> None:
        os.makedirs(self.home, mode=0o700, exist_ok=True)
        if os.stat(self.home).st_mode & 0o077:
            os.chmod(self.home, 0o700)


def private_opener(path: str, flags: int) -> int:
    """For `open(..., opener=)`: a file that only its owner can read, from creation."""
    return os.open(path, flags, 0o600)


def replace_private(path: str, content: bytes) -> None:
    """Write a whole file so that a crash leaves the old content or the new."""
    draft = f"{path}.{os.getpid()}.tmp"
    with open(draft, "wb", opener=private_opener) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    os.replace(draft, path)


def read_note(path: str) -> str | None:
    """What another process left in a small file, if anything."""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read() or None
    except OSError:
        return None


def absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def restart_in_utf_8() -> None:
    """Transcripts name files in any script, which another locale could not pass to the system."""
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def locations() -> Settings:
    """The folders alone, with default settings: for work that must go on when config.toml is broken."""
    if sys.platform == "darwin":
        data = "~/Library/Application Support"
    else:
        data = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    return Settings(
        home=absolute(os.environ.get("SESSIONMCP_HOME") or f"{data}/sessionmcp"),
        claude_dir=absolute(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"),
    )


def load_settings() -> Settings:
    settings = locations()
    if os.fsencode(settings.home).decode(errors="replace") != settings.home:
        raise SessionMcpError(
            "The data folder's path is not valid UTF-8. Set SESSIONMCP_HOME to one that is."
        )
    path = settings.path("config.toml")
    if not os.path.exists(path):
        return settings
    import tomllib

    try:
        with open(path, encoding="utf-8-sig") as file:
            table = tomllib.loads(file.read())
    except UnicodeDecodeError:
        raise SessionMcpError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise SessionMcpError(f"Cannot read {path}: {error}") from None
    values = {key.lower(): _checked(path, key.lower(), value) for key, value in table.items()}
    return settings._replace(**values)  # type: ignore[arg-type]


def _checked(path: str, key: str, value: object) -> object:
    defaults = Settings._field_defaults
    if key not in defaults:
        raise SessionMcpError(f"{path}: unknown setting {key!r}. The settings are {', '.join(defaults)}.")
    default = defaults[key]
    if isinstance(default, tuple):
        items = value if isinstance(value, list) else [value]
        if all(isinstance(item, str) and item.strip() for item in items):
            return tuple(items)
        expected = "a list of non-empty strings"
    elif isinstance(value, type(default)):
        return value
    else:
        expected = "true or false" if isinstance(default, bool) else "a table"
    raise SessionMcpError(f"{path}: {key} must be {expected}.")
