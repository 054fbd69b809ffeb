"""The net under the other rules for passwords: the more a word looks like one, the less needs to say so.

It catches syntax and phrasing that no rule foresaw. Being a guess, it admits nothing to the vault.
"""

import string
from collections.abc import Iterator
from enum import IntEnum

from sessionmcp.secrets.names import is_public, word_set
from sessionmcp.secrets.rules.judging import is_code_or_link, names_a_secret
from sessionmcp.secrets.rules.reading import LINE_PREFIX, Value, assigned_name
from sessionmcp.secrets.rules.rule import Finding, Hit, Rule, compiled
from sessionmcp.secrets.rules.shapes import Shape, shape_of
from sessionmcp.secrets.rules.surroundings import context_of, is_named_otherwise, label_of


class Evidence(IntEnum):
    AGAINST = 0
    NONE = 1
    TOPIC = 2  # The line is about a server, a database or an account.
    CUE = 3  # It speaks of a password, or the word stands where one would.
    INTRODUCED = 4


_ENOUGH = 5
_CHARACTERS = string.ascii_letters + string.digits + "!@#$%^&*+?~_.-"
_WORD = r"(?>(?:[\w!@#$%^&*+?~-]|\.(?=\w))*)"
# A host, or the next field of a query, may follow without a space.
_TAIL = r"(?:@(?:localhost|[\w-]+(?:\.[\w-]+)+)|\*\*|(?<=\w)\?)=?$|&\w+=$"
# Between quotes, a password may hold any character. These have none that make a string something else.
_ODD_LITERAL = r"""(["'])((?=[^\s"']*[^\w\s"'!@#$%^&*+?~.-])[^\s\0"'\\/:=,]{4,40})\1"""
_OPENERS = " \t\n\0\"'`=:>(,;[|/"
_GOES_ON = r"""[\[/]\w|\\(?!n)\w|\((?!String)|["']?(?::(?!\d{4})| ?=(?!= ))"""

_PASSWORD_CUE = (
    r"(?i:passw(?:or)?[dt]s?|pass(?:phrase|code|e\b)|pwd|pw|psk|log ?[io]n|sign in|cred(?:ential)?s"
    r"|protected by|unlock|contrase.a|kennwort|senha|mima|crypt|wi-?fi|key ?(?:store|chain)|community"
    r"|hash::make|encoder\.encode|key[ -](?:content|string)|requirepass|basic[ _]auth)(?![a-z])"
    r"|(?<![a-z])pass\b|[a-z]Pass\b|(?:^|_)PASS\b|密码|口令|ароль|/user:|\bAUTH "
)
_KEY_CUE = (
    r"(?i)(?:secrets?|token|key|(?<![a-z])[as]k|salt|密钥|秘钥|令牌|签名\S{0,2}|盐)"
    r"""(?=(?: (?:is|was|to|now))*[ "'`*:：=是为用]*$)"""
)
_INTRODUCES = (
    r"(?i:passw(?:or)?d|passphrase|pwd|(?<![a-z])(?:pass|pw)|psk)(?:\W{1,6}[A-Z]\w+)?"
    r"""[^\w\n,.|]{0,8}[=:>(] ?[@<]*["']$"""
)
_AFTER_FLAG = r"""(?:\s(?:-[pPwWaAX]|-pw|/r?p)[ =]?|\s-[uU] \w+:|[?&,]p=|<<< ?)["']?$"""
_FLAG_MEANS_MORE = (
    r"\b(?:mkdir|compose|cargo|npx|tsc|git|ps|pytest|grep|cp|conda|go|nx|npm|tmux|fly|heroku)\b|mysql.* $"
)
_AFTER_ACCOUNT = (
    r"(?:(?<![\w/.-])(?i:root|admin|administrator|postgres|elastic|sa|sysdba)|\w@[\w.-]+\.[a-z]+"
    r"|(?i:user|username|account|login|in as) (?!(?:as|is|was|for|to|failed:?) )\S+(?: using| with)?"
    r"|[账帐]号 ?\S+|^\"\w+)"
    r"""(?:["'][,:]? ?["']|:| ?[/|] ?|,? +)["']?$"""
)
_TOPIC = (
    r"(?i:(?<![a-z])(?:db|database|root|admin|sudo|ssh|vpn|s?ftp|smtp|redis|mysql|postgres|mongo|router"
    r"|accounts?|auth|secrets?|wireless|wpa|pragma|zip|sign|sendline|snmp[a-z]*|pfx|p12|base64)(?![a-z]))|登[录陆入]|[账帐][号户]|服务器|数据库|后台"
    r"|\w@\w+\.[a-z]|\d+\.\d+\.\d+\.\d|(?:\b(?:[Uu]se|[Tt]ry|[Ii]t'?s|it to|one is) [`*]*)\0"
)
_HEADING = r"(?i)(?:passwords|chpasswd|secrets|user-pass)[:\]]?\s*$|\s\s(?-i:PASSWORD)\s*$"
_OFFERS = r"(?:\b(?:use|try|pass) |用 ?)$"
_CODE = r"\w\(| = |\($"
_NO_PROSE = r"[={}\[\]<>;\t\\]|\w\(|\S  |\b(?:PASS|FAIL)\b|(?<![.\d])\d\d:\d\d"
_PREPOSITIONS = word_set(
    "from for on in at of as by via into the a an u h n d named called since cd like uses"
)
_NO_FIELD = r"\w:$|(?:\w \w+ [\w@.()]+|[Cc]ontrase.a|Content) *: +$"
_ANY_FIELD = ("", "p", "value", "with", "text")
_REACH = 100


def _confirm(hit: Hit) -> Iterator[Finding]:
    if (word := _word_at(hit)) is None:
        return
    shape = shape_of(word.text)
    has_a_chance = shape > Shape.MIXED or (shape and "-" not in word.text)
    if has_a_chance and shape + _evidence(hit, word, shape) >= _ENOUGH:
        yield hit.secret(word.start, word.end, "PASSWORD", sure=False)


def _word_at(hit: Hit) -> Value | None:
    """The word in which the trigger ended, unless it is part of a name, path or call."""
    text, floor = hit.text, max(0, hit.at - 50)
    head = text[floor : hit.at - 1].removesuffix(".")
    start = floor + len(head.rstrip(_CHARACTERS))
    quote = max(head.rfind('"'), head.rfind("'"))
    literal = hit.match(_ODD_LITERAL, floor + quote) if quote >= 0 else None
    if literal and literal.end() >= hit.at:
        return Value.of(literal, 2)
    opener = text[start - 1] if start else " "
    if opener == "\\" and text[start] in "nt":
        start += 1
    elif opener.isascii() and opener not in _OPENERS:
        return None
    start = hit.skip(r"-p|\*\*", start)
    end = hit.skip(_WORD, start, _REACH)
    has_symbols = not text[start:end].replace("-", "").isalnum()
    if has_symbols and (tail := compiled(_TAIL).search(text, start, end + text.startswith("=", end))):
        end = tail.start()
    elif hit.match(_GOES_ON, end):
        return None
    return Value(start, end, text[start:end], opener in "\"'" and text[end : end + 1] in (opener, "\\"))


def _evidence(hit: Hit, word: Value, shape: Shape) -> Evidence:
    before = context_of(hit, word.start, _REACH, lines=1)
    after = hit.text[word.end : hit.skip(r"[^\n\0⟦…]*", word.end, _REACH)].partition(". ")[0]
    if word.quoted and compiled(_INTRODUCES).search(before[-40:]):
        is_name = names_a_secret(word.text) or is_code_or_link(word.text)
        return Evidence.NONE if is_name else Evidence.INTRODUCED
    if shape == Shape.MIXED:
        return Evidence.INTRODUCED if _is_offered(word, before, after) else Evidence.NONE
    if before.endswith("/") and (before.rpartition(" ")[2].count("/") > 1 or len(before) < 3):
        return Evidence.AGAINST
    if compiled(_AFTER_ACCOUNT).search(before[-48:]):
        return Evidence.CUE if before[-1] != " " or before[-2] == "/" else Evidence.TOPIC
    if compiled(_AFTER_FLAG).search(before[-24:]) and not compiled(_FLAG_MEANS_MORE).search(before):
        return Evidence.CUE
    if _is_something_else(hit, word, shape, before):
        return Evidence.AGAINST
    if _is_under_heading(hit, word, before, after):
        return Evidence.CUE
    return Evidence.NONE if shape == Shape.UNMISTAKABLE else _evidence_in_line(hit, word, before, after)


def _is_something_else(hit: Hit, word: Value, shape: Shape, before: str) -> bool:
    """A variable or sum in code, the end of a path, or a value that is called something harmless."""
    is_code = hit.is_source() or compiled(_CODE).search(before)
    if is_code and not word.quoted and not compiled(r"""#|//|["'`]|\(String\)""").search(before):
        return True
    if shape == Shape.UNMISTAKABLE:
        is_base64 = hit.text.startswith("\n-----END", word.end)
        return is_base64 or ((before.endswith("/") or is_named_otherwise(before)) and "!" not in word.text)
    if before.endswith("/") or (word.text.isidentifier() and names_a_secret(word.text)):
        return True
    if before.endswith(("password from ", "protected by ")):
        return False
    if word.quoted and before[-2:-1] == "(" and hit.text.startswith(",", word.end + 1):
        return True  # The first of several arguments is a user or a network.
    return is_named_otherwise(before) or (label_of(before) in _PREPOSITIONS and before[-1] != ":")


def _is_under_heading(hit: Hit, word: Value, before: str, after: str) -> bool:
    """It ends a short line below a prompt, a heading or the name of a list."""
    is_entry = compiled(rf"""{LINE_PREFIX}(?:- )?(?:\S+(?::| =)? *)?["']?""").fullmatch(before)
    if not is_entry or after.strip("\"', \r"):
        return False
    above = context_of(hit, word.start, 160, lines=4).split("\n")[:-1]
    if above and label_of(before) in ("", "return") and compiled(_PASSWORD_CUE).search(above[-1]):
        return True
    return any(map(compiled(_HEADING).search, above))


def _evidence_in_line(hit: Hit, word: Value, before: str, after: str) -> Evidence:
    line = f"{before}\0{after}"
    # The rules for names have judged `name=value` and `name: value`, unless a sentence leads up to it.
    field = assigned_name(hit, word.start)
    if field.endswith("key") and word.quoted:
        return Evidence.TOPIC if compiled(_TOPIC).search(line) else Evidence.NONE
    if field not in _ANY_FIELD and not compiled(_NO_FIELD).search(before):
        return Evidence.NONE
    if key := compiled(_KEY_CUE).search(before, max(0, len(before) - 24)):
        return Evidence.NONE if is_public(before[: key.end()]) else Evidence.TOPIC
    if compiled(_PASSWORD_CUE).search(before):
        return Evidence.CUE
    is_apart = word.quoted or not (hit.is_source() or compiled(_NO_PROSE).search(line))
    is_topic = (is_apart or before.endswith("value=")) and compiled(_TOPIC).search(line)
    return Evidence.TOPIC if is_topic or compiled(_PASSWORD_CUE).search(after) else Evidence.NONE


def _is_offered(word: Value, before: str, after: str) -> bool:
    """`use hunter2x for the db`"""
    if len(word.text) < 7 or not word.text.isalnum() or not compiled(_OFFERS).search(before):
        return False
    if compiled(r" as the (?:\w+ )?pass").match(after):
        return True
    line = f"{before}\0{after}"
    is_name = compiled(r"[A-Za-z]+\d\d?|[\da-f]+").fullmatch(word.text)
    return not (is_name or compiled(_NO_PROSE).search(line)) and compiled(_TOPIC).search(line) is not None


# A trigger takes in a whole word, so that few identifiers, versions and paths reach Python.
_OPENS = r"""(?:[\s\x00"'`=:>(,;\[|/*\x80-\xff]|\\n| -p)"""
_CLOSES = r"""(?:[\s\x00"'`,;)\]<|*\\(&@?\x80-\xff]|\.[\s\x00]|\.?\z)"""
_STEP = r"[A-Za-z0-9]*(?:[0-9][A-Za-z]|[a-z][A-Z]{2}|[A-Z]{2}[a-z]|[a-z]{4}[-_.]?[0-9]{2})[A-Za-z0-9]*"
_TRIGGERS = (
    # Words and a number, or digits and a symbol among letters, may count wherever they stand.
    rf"(?:^|{_OPENS})(?:[A-Za-z]{{3}}(?:[A-Za-z]+|[0-9])[0-9]{{3,}}|[A-Z][a-z]+[-_.][0-9]{{3,}}){_CLOSES}",
    rf"(?:^|{_OPENS})[A-Za-z]{{3,}}(?:[-.][A-Za-z]{{3,}})+[-.]?[0-9]{{2,}}{_CLOSES}",
    rf"(?:[0-9][A-Za-z]*[!@#$%^&*+][A-Za-z]|[A-Za-z][!@#$%^&*+?][A-Za-z]*[0-9])[\w!@#$%^&*+?~-]*{_CLOSES}",
    rf"[A-Za-z][0-9]+[A-Za-z]*[!@#$%^&*+][0-9!@#$%^&*+]*{_CLOSES}",
    # Other words need a cue.
    r"""(?i:pass(?:w|phr|[^a-z])|pwd)[^\n\x00]*["'][^\s\x00"'/:]*[0-9][^\s\x00"'/:-]*["']""",
    r"(?i:pass(?:w|phr|[^a-z])|pwd|log ?in|cred|wifi|crypt|密码)[^\n\x00]*(?:\n[^\n\x00]*)?"
    rf"{_OPENS}{_STEP}{_CLOSES}",
    r"""(?:(?i:key|token|secret|root|admin)(?: is)?[ "'`:/=]+| -[pP] ?["']?|,p=|use |try |用 ?|是 ?|：)"""
    rf"{_STEP}{_CLOSES}",
)

RULES = (
    Rule(
        "password-shaped",
        _TRIGGERS,
        _confirm,
        finds=(
            "«Maple@{digit:4}»",
            "wrong password, sorry, I meant «{pw}»",
            'user, password = "bob", "«{pw}»"',
            "it rejects «{pw}» although that is the right password",
            "connect(host, 'root', '«{pw}»')",
            "btoa('admin:«{pw}»')",
            "beeline -n hive -p «{pw}» -e 'select 1'",
            "passwords:\n  kim: «{pw}»\n  bob: «{pw}»",
            "tacacs-server key «Maple{digit:4}»",
            "use «hunter2x» for the db",
            "ssh in as root, pass «{pw}»",
            "用 «{pw}» 登录后台",
        ),
        spares=(
            "the password for bob1990 has expired",
            "login failed with code Err4012",
            "user bob1990 forgot the password",
            "chown root:docker2 file",
            "GET /admin/users2024",
            "image: postgres:16-alpine3",
            "mkdir -p backup2024",
            "size = limit*200",
            "fixed in shop#4521",
            "ssh root@web01",
            "use psycopg2 for the db",
            "add user bob1990 to the database",
            "用 Vue3 写登录页面",
        ),
    ),
)
