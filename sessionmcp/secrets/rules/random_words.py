"""The net under the other rules for keys: a random word, judged by what stands around it.

It catches syntax, phrasing and providers that no rule foresaw. Being a guess, it admits nothing to the vault.
"""

import re
import string
from collections.abc import Iterator

from sessionmcp.secrets import values
from sessionmcp.secrets.names import is_public, word_set, words_of
from sessionmcp.secrets.rules.rule import Finding, Hit, Rule, compiled
from sessionmcp.secrets.rules.surroundings import (
    NAMING,
    context_of,
    is_listed_checksum,
    is_named_otherwise,
    label_of,
)

_CHARACTERS = string.ascii_letters + string.digits + "_+/-"
_SHORTEST, _SHORTEST_UNCUED, _LONGEST_UNCUED, _LONGEST = 20, 24, 200, 4096
_ENDS = r"(?:[^\w+/.(-]|\.[^a-z]|\.?\z)"
_TRIGGERS = (
    # A word that takes a step, such as `7k` or `aXQ`, which identifiers seldom take, or long hex.
    r"(?:(?:[0-9][g-zA-Z]|[a-z][A-Z]{2})[A-Za-z0-9]{4}[\w+/-]{3}|[0-9][a-f][0-9a-f]{11})[\w+/-]*" + _ENDS,
    # A UUID is an id unless a cue says otherwise.
    r"(?:(?i:key|token|secret|passw|auth|cred|login)| -t |钥|令牌)[^\n\x00]*(?:\n[^\n\x00]*)?"
    rf"-[0-9a-f]{{12}}{_ENDS}",
)
# Keys come in parts too. A file name, host or call goes on differently.
_REST = (
    r"(?>(?:(?:[%~|!*]|\.(?=[\w-]{6})(?![a-z]+\b)|:+(?=[\w:]{12}))[\w+/-]++)*)={0,2}+(?![.@(:]\w|[(\w=]| = )"
)
_JOINED_BEFORE = r"(?:(?<![\w+/\\-])|(?<=\\[nt]))(?:[\w+/-]++[.%~|])+\Z"
_UNBROKEN = r"[A-Za-z\d]{10}"
_CUE = (
    r"(?:key|token|secret)s?(?![a-z])|(?:passw(?:or)?d|auth|authorization|authenticate|cred(?:ential)?s?"
    r"|licen[sc]e)(?![a-z])|\bpat\b|密钥|秘钥|令牌|密码|cookies?"
    r"""|sessionid(?=["'])|wallet(?=\()|accounts(?=: \[)|\.login(?==)|(?-i:HEADERS)(?==)|dockerconfigjson"""
)
# Looking for these first is much cheaper than looking for a cue.
_ROUGH_CUES = (
    *("key", "token", "secret", "passw", "auth", "cred", "licen", "pat ", "pat:", "cookie", "wallet", "api"),
    *("accounts", "login", "headers=", "dockerconfig", "client(", "sdk(", " -t ", " -k ", "401", "403"),
    *("forbidden", "sessionid'", 'sessionid"', "钥", "令牌", "密码", "鉴权", "认证"),
)
_CUE_AFTER = (
    r"""(?:(?P<comment>(?:["'][,;)]*| [^\n\0#]{0,40}) *(?:#|//) *(?:\w+ ){0,3}\w*?)"""
    r"""|["'], ?\w+[:=] ?["'][\w-]*?)"""
    r"(?i:key|token|secret)\b"
)
_COLLECTIONS = word_set("tokens secrets credentials passwords")
_ENTRY = r"""["']? ?[:=]\s*\{?\s+["']?[\w-]+["']? ?[:=] ?["']?|["']? ?[:=] ?\{["'][\w-]+["']: ?["']"""
_OTHER_SUBJECT = r"(?i)commit|hash|sha\d|fingerprint|ssh-|base64,|h1:|^-[a-z]+ $|\bid\b|_id|[a-z]Id\b|://"
# Public keys and ids, CI cache keys, paths and plain identifiers.
_NO_KEY = (
    r"--|AAAA[BCE]|MII|pk[_.-](?![\da-f]{34})|phc_|age1|0x\w{40}$|sha\d+-|(?:AC|SM|MG|VA)[\da-f]{32}$|\d+-\w{32}"
    r"|[A-Za-z]{3,}-[A-Za-z]{2,}-.*[\da-f]{40}|(?:[^/]*+/)*?[a-z]{3,}+/|[a-z_/-]++\d?[a-z_/-]*+$"
    r"|(?:toolu|msg|req)_|_?[a-z]*+(?>(?:[A-Z]{0,5}[A-Z][a-z]{2,}+_?){3,})[A-Z]*$"
)
_NO_KEY_AFTER = r"""(?x)
    (?<=[@\\]) | (?<=[a-z]{4}\.) | (?<=[^\dA-Z]%) | (?<=sha\d{3}[=:]) | (?<=(?:a1|h1)[=:])
    | (?<=(?:[Ii]d|ID)":") | (?<=(?:[Ii]d|ID)":\ ") | (?<=(?:[Ii]d|ID)\\":\\")
"""
_OBJECT_ID = r"(?!sk|key|tok|pat|api|sec)[a-z]{2,8}_[A-Za-z\d]{1,27}$"
_PREFIX = r"(?:[a-z][a-z\d]{1,11}[_-]){1,3}"
_PUBLIC_PREFIXES = word_set(
    """toolu srvtoolu msg req call resp chatcmpl cmpl run thread asst file pk phc cs pub nonce publishable
    public org user sess session evt event order price prod cus acct txn dpl prj proj team ws batch"""
)
# IPFS, Bitcoin, reCAPTCHA, YouTube, and base64 that begins a JSON document, an image or an archive.
_PUBLIC_DATA = (
    r"Qm\w{44}$|[13][^\W0OIl_]{33}$|6L[c-f].{37}$|eyJ|iVBOR|R0lGOD|/9j/|H4sI|UEsDB|PHN2Zy"
    r"|baf[yk]|bc1|UC.{22}$|PL.{32}$"
)
_IN_ADDRESS = r"(?:(?:http|file|s3|gs|ftp|ipf|ws)s?:(?://\S*)?..|\w:(?!//)..|[#$~]..)$"
_PUBLIC_SUBJECT = (
    r"pub|cert|etag|hash|sha\d|sum\b|integrity|finger|ssh-|base64|encod|sign|addr|wallet|\bids?\b"
)
# The rules for names have judged a value labelled `key` or `token` already.
_PUBLIC_LABELS = NAMING | word_set(
    "key token data content text body next after before accept mint peer sticker photo x y n"
)
_TAKES_A_KEY = r"""(?:\b(?:login|auth) |\s-[tkK] ["']?|(?:Client|API|Api|SDK)\(["'])$"""
_USE = r"(?i)\b(?:api|40[13]s?|unauthori[sz]ed|forbidden)\b(?![/.-]\w)|鉴权|认证"
_HANDS_OVER = (
    r"(?:here (?:you go|you are|it is)|(?:try|use|it's) this(?: one)?(?: instead)?|(?:new|other) one(?: is)?"
    r"|rotated|regenerated|给你|用这个|试试这个|换这个|新的)[\s.:：,，`]*$"
    r"|(?:openssl rand|token_hex|token_urlsafe|randombytes)\b.*\n$"
)


def _confirm(hit: Hit) -> Iterator[Finding]:
    if (span := _word_at(hit)) is None:
        return
    start, end = span
    is_cued = _may_hold_cue(hit.text[max(0, start - 120) : start] + hit.text[end : end + 80]) and (
        _follows_cue(hit, start, end) or _precedes_cue(hit, start, end) or _is_used(hit, start, end)
    )
    if is_cued or _is_pasted(hit, start, end) or _is_unexplained(hit, start, end):
        before = context_of(hit, start, 60, lines=1)
        if not is_named_otherwise(before) and _is_key(hit.text[start:end], before):
            yield hit.secret(start, end, "SECRET", sure=False)


def _word_at(hit: Hit) -> tuple[int, int] | None:
    """Most hits are paths, ids and identifiers, so those are dismissed first."""
    text, end = hit.text, hit.at
    end -= 2 if text[end - 2] == "." else text[end - 1] not in _CHARACTERS
    if end < _SHORTEST or text[end - _SHORTEST : end].strip(_CHARACTERS):
        return None
    head = text[max(0, end - 64) : end]
    if not (rest := head.rstrip(_CHARACTERS)):
        head = text[max(0, end - _LONGEST) : end]
        rest = head.rstrip(_CHARACTERS)
    start = end - len(head) + len(rest)
    if end - start == _LONGEST or compiled(_NO_KEY).match(text, start, min(end, start + 300)):
        return None
    if compiled(_NO_KEY_AFTER).match(text, start) or not compiled(_UNBROKEN).search(text, start, end):
        return None
    if (whole := hit.match(_REST, end)) is None:
        return None
    is_joined = rest.endswith((".", "%", "~", "|"))
    joined = compiled(_JOINED_BEFORE).search(text, max(0, start - 600), start) if is_joined else None
    return joined.start() if joined else start, whole.end()


def _may_hold_cue(text: str) -> bool:
    return any(map(text.lower().__contains__, _ROUGH_CUES))


def _is_hex(text: str) -> bool:
    return compiled(r"(?:0x)?[\da-fA-F-]+").fullmatch(text) is not None


def _is_key(token: str, before: str) -> bool:
    # Shorter hex is mostly the id of a record.
    is_short_hex = _is_hex(token) and len(token) < 32
    if is_short_hex and not compiled(r"(?i)(?:key|secret|password)(?: \d)? $").search(before):
        return False
    if values.is_placeholder(token[-60:]):
        return False
    longest = max(compiled(r"[_/+=-]").split(token), key=len)
    is_generated = values.is_uuid(token) or (len(longest) >= 10 and not longest.isdigit())
    return is_generated and values.looks_random(token) and values.word_share(token) < 0.5


def _follows_cue(hit: Hit, start: int, end: int) -> bool:
    token = hit.text[start:end]
    context = context_of(hit, start, 120, lines=3)
    if compiled(_OBJECT_ID).match(token) or not _may_hold_cue(context) or is_listed_checksum(hit, token):
        return False
    cues = list(compiled(f"(?i){_CUE}").finditer(context))
    return bool(cues) and "checksum" not in context.lower() and _speaks_of(cues[-1], token)


def _speaks_of(cue: re.Match[str], token: str) -> bool:
    """Whether the cue is about the token that follows the text in which it was found."""
    context, between = cue.string, cue.string[cue.end() :]
    if is_public(context[max(0, cue.start() - 24) : cue.end()]) or compiled(_OTHER_SUBJECT).search(between):
        return False
    if cue[0].lower() in _COLLECTIONS and compiled(_ENTRY).fullmatch(between):
        return True
    if not compiled(r"[A-Za-z]").search(between):
        is_in_record = cue[0].lower().startswith("key") and compiled(r"""[=:,("']""").search(between)
        return not (values.is_uuid(token) and is_in_record)
    # Further off, hex is mostly a hash or id, and a field on another line is another matter.
    if "\n" not in between:
        return not values.is_uuid(token)
    is_field = between.rstrip(" \n(\"'\\").endswith((":", "=")) and label_of(context) not in ("value", "is")
    return not _is_hex(token) and not is_field


def _precedes_cue(hit: Hit, start: int, end: int) -> bool:
    """`setValue("…", forHeader: "X-API-Key")`, or a string with the comment `# API key`."""
    token, cue = hit.text[start:end], hit.match(_CUE_AFTER, end, 100)
    if cue is None or is_public(cue[0][-30:]) or compiled(_OBJECT_ID).match(token):
        return False
    return bool(cue["comment"]) or not _is_hex(token) or "header" in cue[0].lower()


def _is_used(hit: Hit, start: int, end: int) -> bool:
    """It stands by itself in talk of an API or of being refused, or is handed to a client or a login."""
    token = hit.text[start:end]
    if hit.text[start - 1 : start] not in " `\"'" or compiled(_OBJECT_ID).match(token):
        return False
    before = context_of(hit, start, 80, lines=1)
    if compiled(_TAKES_A_KEY).search(before):
        is_other_tool = compiled(r"\b(?:docker|podman|git|tmux|az)\b").search(before)
        return not is_other_tool and (not values.is_uuid(token) or before.endswith(" "))
    line = before + hit.text[end : hit.skip(r"[^\n\0⟦…]*", end, 80)]
    is_commit = len(token) in (40, 64) and _is_hex(token) and "api" in line.lower()
    is_id = is_commit or values.is_uuid(token) or compiled(rf"{_OTHER_SUBJECT}|[=:{{]").search(line)
    return not is_id and compiled(_USE).search(line) is not None


def _is_pasted(hit: Hit, start: int, end: int) -> bool:
    """It is handed over, or it is the whole text and unlike the id of a commit, container or record."""
    if hit.text.endswith(("/", "-"), 0, start) or not hit.match(r"[ `]*(?:$|[\r\n\0])", end):
        return False
    before, token = hit.text[max(0, start - 60) : start].rpartition("\0")[2], hit.text[start:end]
    if before:
        return compiled(_HANDS_OVER).search(before.lower()) is not None
    is_id = (_is_hex(token) and len(token) in (36, 40, 64)) or compiled(_OBJECT_ID).match(token)
    return token.isalnum() and len(token) >= 32 and not is_id and hit.match(r"\s*(?:$|\0)", end) is not None


def _is_unexplained(hit: Hit, start: int, end: int) -> bool:
    """It is no hex, as hashes and UUIDs are, and nothing says what else it is."""
    token = hit.text[start:end]
    if not _SHORTEST_UNCUED <= len(token) <= _LONGEST_UNCUED or _is_hex(token):
        return False
    line = context_of(hit, start, 100, lines=1)
    if compiled(_IN_ADDRESS).search(line + token[:2]) or _is_part_of_more(hit, start, end, line):
        return False
    prefix = compiled(_PREFIX).match(token)
    if prefix and (compiled(_OBJECT_ID).match(token) or not _PUBLIC_PREFIXES.isdisjoint(words_of(prefix[0]))):
        return False
    body = token[prefix.end() :] if prefix else token
    has_both_cases = min(sum(map(str.isupper, body)), sum(map(str.islower, body))) * 7 >= len(body)
    is_long_code = len(body) >= 36 and body.isalnum() and not _is_hex(body)
    if len(body) < 24 or not (has_both_cases or is_long_code):
        return False
    if compiled(_PUBLIC_DATA).match(token) or label_of(line) in _PUBLIC_LABELS or is_public(line[-30:]):
        return False
    subject = line if label_of(line) else context_of(hit, start, 100, lines=2)
    is_called_an_id = hit.match(r" (?:is|was) (?:\w+ ){1,3}id\b", end)
    return not (is_called_an_id or compiled(_PUBLIC_SUBJECT).search(subject.lower()))


def _is_part_of_more(hit: Hit, start: int, end: int, line: str) -> bool:
    """A line of a block of base64, or what is left beside a cut."""
    if "…" in hit.text[max(0, start - 4) : end + 4] or hit.text.endswith("⟧", 0, start):
        return True
    if end - start >= 60 and hit.match(r"\r?\n[\d\s→+-]*[A-Za-z\d+/]{4,}=*(?:$|[\r\n\0])", end):
        return True
    above = hit.text[max(0, start - len(line) - 42) : start - len(line)]
    return compiled(r"(?:[A-Za-z\d+/]{40}|-----)\r?\n\Z").search(above) is not None


RULES = (
    Rule(
        "random-word",
        _TRIGGERS,
        _confirm,
        finds=(
            "Client secret\n«{hex:40}»",
            "tool auth init -t «{b62:40}»",
            'client = Client("«{hex:32}»"  # auth token',
            "«{hex:32}»",
            "here you go:\n«{hex:64}»",
            "$ openssl rand -hex 32\n«{hex:64}»",
            "ok, try «{b62:40}» now",
            "MISTRAL=«{b62:32}»",
            "got «acme_{b62:36}» back",
        ),
        spares=(
            "the token was added in commit {hex:40}",
            "api key id: {b62:24}",
            "public key\n{b62:40}",
            '"{hex:32}"  # cache key',
            "{hex:40}",
            "{uuid}",
            "{hex:32}  backup.tar",
            "request_id: {b62:32}",
            "toolu_01{b62:22}",
            "https://docs.google.com/document/d/{b62:44}/edit",
            "-----BEGIN CERTIFICATE-----\n{b64:64}\n{b64:64}\n{b64:30}==\n-----END CERTIFICATE-----",
            "handleOAuth2CallbackWithPKCEVerifier",
        ),
    ),
)
