"""Which commands print a secret, and which files hold nothing else."""

import re
from collections.abc import Iterator

from sessionmcp.secrets.context.expected import GENERATED, Expected
from sessionmcp.secrets.names import cue_of, word_set, words_of
from sessionmcp.secrets.rules.rule import compiled

_LONGEST_COMMAND, _MOST_VARIABLES = 2000, 12
# Every command below holds one of these. Looking for them is much cheaper than parsing.
_SIGNS = ("key", "token", "secret", "pass", "pw", "rand", "op ", "vault", "decrypt", "genpsk", "_pat")
_GENERATORS = (
    r"openssl rand |pwgen\b|wg gen(?:key|psk)|(?:\S*/)?(?:rails|rake) secret|mix phx\.gen\.secret"
    r"|php artisan key:generate --show|.*/dev/u?random|(?:python|node|ruby|uv run|bun)[\d.]* .*"
    r"(?:token_(?:hex|urlsafe)|randomBytes|generate_key|get_random_secret_key|SecureRandom|os\.urandom)"
)
# A command and the name of what it prints. The first group that matches gives a better name.
_STORES = (
    (r"gh auth token", "GITHUB_TOKEN"),
    (r"gcloud auth .*print-\w+-token", "GCLOUD_TOKEN"),
    (r"az account get-access-token", "AZURE_ACCESS_TOKEN"),
    (r"aws .*get-login-password", "ECR_PASSWORD"),
    (r"(\w+) auth[: ]token\b", "token"),
    (r"(?:kubectl|oc|vault) .*(?:create token|print token|whoami -t)", "token"),
    (r"aws .*get-secret-value(?:.*--secret-id[ =](\S+))?", "secret"),
    (r"aws .*get-parameter(?=.*--with-decryption)(?:.*--name[ =](\S+))?", "secret"),
    (r"gcloud secrets versions access(?:.*--secret[ =](\S+))?", "secret"),
    (r"az keyvault secret show(?:.*(?:--name|-n)[ =](\S+))?", "secret"),
    (r"(?:kubectl|oc) .*get secrets?\b.*\.data\W+([\w.\\-]+)", "secret"),
    (r"vault (?:kv get|read)(?:.*-field[ =](\S+))?", "secret"),
    (r"op read .*op://[^/]+/(.+)|op item get (\S+).*(?:password|credential|--reveal)", "secret"),
    (r"security find-\w+-password(?=.* -w\b)(?:.* -s (\S+))?", "password"),
    (
        r"(?:(?:go)?pass(?: show)?|bw get password|keyring get|secret-tool lookup \S+) (?!ls\b)(\w\S*)",
        "password",
    ),
    (r"doppler secrets get (\S+)", "secret"),
)
_STORED_BESIDE = word_set("user username email host hostname port url endpoint region name id crt")
# These print any value, so its name has to say that it is a secret.
_GETTERS = (
    r"(?:printenv|(?:terraform|tofu|pulumi stack) output|[\w -]+ (?:config(?:ure)?[: ](?:get|--get)))"
    r"((?: \S+)+)"
)
_EXTRACTS = (
    r"""\b[jy]q (?:-\w+ )*["']?[\w.\[\]]*\.(\w+)["']?(?: [\w./~-]+)?$"""
    r"""|\bgrep (?:-\w+ )*["']?\^?(\w+)[=:]?["']?(?: [\w./~-]+)? ?\| ?(?:cut -d|awk |sed )[^|]*$"""
)
_VARIABLE = r"\$(?:env:)?(\w+)|\$\{(\w+)(?::?-[^}]*)?\}"
_WRAPPER = (
    r"(?:(?:sudo|command|time|then|do|\w+=\S*|ssh \S+|(?:ba|z)?sh -l?c|(?:kubectl|oc) exec .*? --"
    r"|docker(?:[ -]compose)? exec(?: -\w+)* \S+) )*"
)
_SILENT = r"(?:cd|export|source|set|unset|sleep|true|fi|done|echo|\.)\b[^`]*|\w+=.*|\. \S+"
_PASSES_ON = r"(?:base64|jq|yq|tr|tee|cat|xxd|fold|tail|xargs$|(?:head|cut)(?!.* -c))\b"
_PART = r"""(?:"[^"]*"|'[^']*'|\$\([^()]*\)|[^;&|\n]|(?<=>)&|\|(?!\|))+"""
_STAGE = r"""(?:"[^"]*"|'[^']*'|[^|])+"""
_FILE = r"\.?([\w.-]+?)(?:\.txt)?"


def printed_by(command: str) -> list[Expected]:
    if len(command) > _LONGEST_COMMAND or not any(map(command.lower().__contains__, _SIGNS)):
        return []
    expected, has_company = [], False
    for part in compiled(_PART).findall(command.replace("\\\n", " ")):
        statement = " ".join(compiled(r"2> ?\S+").sub("", part).split())
        if not statement or statement.startswith("#"):
            continue
        found = list(_printed_by_pipeline(statement))
        expected += found
        has_company = has_company or not (found or compiled(_SILENT).fullmatch(statement))
    return [one._replace(is_alone=not has_company) for one in expected]


def held_by(path: str) -> list[Expected]:
    """For `db_password.txt`, `.vault-token` or `/run/secrets/smtp`, but not `token.py` or `keys`."""
    if "." in path[-5:] and not path.endswith((".txt", ".key", ".pass", ".pwd", ".jwt")):
        return []
    folder, _, file = path.replace("\\", "/").rpartition("/")
    if not (named := compiled(_FILE).fullmatch(file[-100:])):
        return []
    name = named[1]
    is_in_store = folder.endswith("secrets") and name.islower() and "." not in name and not cue_of(name)
    is_secret = is_in_store or (_names_a_secret(name) and not name.endswith("s"))
    return [Expected(name)] if is_secret else []


def _names_a_secret(name: str) -> bool:
    """Its last word does: `API_TOKEN`, not `TOKEN_BUCKET_RATE`."""
    if name in ("PWD", "passwd"):
        return False
    cue = cue_of(name)
    return cue in ("password", "secret") or (cue == "hint" and cue_of(words_of(name)[-1]) == "hint")


def _printed_by_pipeline(statement: str) -> Iterator[Expected]:
    stages = [stage.strip() for stage in compiled(_STAGE).findall(statement)]
    if not stages or compiled(r""" >>? ?[^\s"']+$""").search(statement):
        return
    first = compiled(_WRAPPER).sub("", stages[0], 1).replace('"', "").replace("'", "")
    if compiled(_GENERATORS).match(first) and not first.startswith("echo") and "$(" not in statement:
        yield Expected(GENERATED)
    elif len(stages) == 1 and (inner := compiled(r"""echo "?([^$]*)\$\((.*)\)"?""").fullmatch(statement)):
        yield from (one._replace(label=inner[1].strip()) for one in _printed_by_pipeline(inner[2]))
    elif (field := compiled(_EXTRACTS).search(statement)) and _names_a_secret(name := field[1] or field[2]):
        yield Expected(name)
    elif all(compiled(_PASSES_ON).match(stage) for stage in stages[1:]):
        yield from _printed_by_program(first)


def _printed_by_program(command: str) -> Iterator[Expected]:
    program, _, arguments = command.partition(" ")
    if program in ("echo", "printf", "Write-Output", "Write-Host"):
        yield from _echoed(arguments)
    elif program in ("cat", "head", "tail", "type", "Get-Content") and " -c" not in command:
        for path in arguments.split():
            yield from held_by(path)
    elif stored := _stored_name(command):
        yield Expected(stored)
    elif getter := compiled(_GETTERS).match(command):
        names = (word.rpartition(":")[2] for word in getter[1].split() if word[0] != "-")
        yield from (Expected(name) for name in names if _names_a_secret(name))


def _echoed(arguments: str) -> Iterator[Expected]:
    variables = list(compiled(_VARIABLE).finditer(arguments))[:_MOST_VARIABLES]
    for variable in variables:
        if _names_a_secret(name := variable[1] or variable[2]):
            label = compiled(r"^-\w+ |%s.*").sub("", arguments[: variable.start()])
            if len(variables) == 1 or "%s" in arguments:
                yield Expected(name, label.strip())
            else:
                # What the other variables hold is unknown, so the line is described by a pattern.
                yield Expected(name, around=(_as_printed(label), _as_printed(arguments[variable.end() :])))


def _as_printed(arguments: str) -> str:
    literals = compiled(_VARIABLE).split(arguments)[::3]
    pattern = ""
    for before, literal in enumerate(literals):
        until = re.escape(literal[:1])
        pattern += (rf"[^\s{until}]*+" if before else "") + re.escape(literal).replace("\\ ", " *+")
    return pattern


def _stored_name(command: str) -> str:
    for pattern, kind in _STORES:
        if found := compiled(pattern).match(command):
            item = re.sub(r"\W+", "_", next(filter(None, found.groups()), ""))[-60:].strip("_")
            if not _STORED_BESIDE.isdisjoint(words_of(item)[-1:]):
                return ""
            return item if _names_a_secret(item) else f"{item}_{kind}".lstrip("_")
    return ""
