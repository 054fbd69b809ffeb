"""Secrets passed as arguments in source code."""

from collections.abc import Iterator

from sessionmcp.secrets import values
from sessionmcp.secrets.names import cue_of
from sessionmcp.secrets.rules.judging import is_ordinary, judged, names_a_secret
from sessionmcp.secrets.rules.reading import CUE, NAME_REST, QUOTE, Value, read_quoted, split_name
from sessionmcp.secrets.rules.rule import Finding, Hit, Rule, compiled

_STORES = (
    r"(?i)(?:(?:env|put|set|add|get)\w*|define|fetch|config|fill|type|option|append|header)"
    r"\((?:\w+, ?)?\W{1,4}$"
)
_TAKES_CREDENTIALS = (
    r"(?i:client|configure|cipher|aes|api|sdk|bot|ftp|smtp|ssh|aes\.new|algoliasearch|(?:connect|init|crypt|auth|setup)\w*)$"
    r"|(?:^|\.)[A-Z]\w+(?:\.(?:start|register)\w*)?$"
)
_LOGINS = (
    r"(?:[Ll]og[Ii]n|[Ss]ign[Ii]n\w*|(?:\b|basic_|http_)auth|Auth|[Aa]uthenticate|Authentication|basic"
    r"|Credentials?|[gG]etConnection|mysqli?(?:_connect)?|PDO|[sS]imple_bind_s)"
)


def _confirm_pair(hit: Hit) -> Iterator[Finding]:
    before, name = split_name(hit.before(hit.at - 1))
    if cue_of(name) in ("", "setting"):
        return
    value = read_quoted(hit, hit.skip(r"\s*(?:default(?:Value)? ?[=:] ?)?", hit.at))
    if value and value.text.startswith('\\"'):
        value = read_quoted(hit, value.start)
    if value is None or value.text.startswith("-"):
        return
    if before.endswith("--") or compiled(_STORES).search(before[-40:]):
        is_value = not is_ordinary(value.text) and not (value.text.isupper() and "_" in value.text)
    else:
        # Otherwise it may be a list of field names.
        is_first = compiled(r"[({]\W{1,3}$").search(before) is not None
        is_chosen = values.looks_chosen(value.text) and not names_a_secret(value.text)
        is_value = is_chosen and (is_first or values.looks_random(value.text))
    if is_value:
        yield from judged(hit, name, value)


def _confirm_setter(hit: Hit) -> Iterator[Finding]:
    name = split_name(hit.before(hit.at).rpartition("(")[0])[1].rpartition(".")[2]
    value = read_quoted(hit, hit.at - 1 - hit.text.endswith("\\", 0, hit.at - 1))
    subject = compiled(r"^(?i:set|with|hash|check|verify)_?").sub("", name)
    subject = "password" if subject == "auth" else subject
    if value is None or compiled(r"(?i)get|read|load|fetch|find|has|is|delete|require|ask").match(subject):
        return
    if hit.match(r"""\\*["'],""", value.end) and name.lower().startswith("set"):
        return
    sets = subject != name and name.lower().startswith(("set", "with"))
    if (sets and not names_a_secret(value.text)) or (
        values.looks_chosen(value.text) and " " not in value.text
    ):
        yield from judged(hit, subject, value)


def _confirm_login(hit: Hit) -> Iterator[Finding]:
    value = read_quoted(hit, hit.at - 1)
    if value is None or is_ordinary(value.text):
        return
    is_last = hit.match(r"""["'] ?[)\]]""", value.end)
    if " " in value.text:
        is_grouped = compiled(r"(?:[a-z]{4} ){3}[a-z]{4}").fullmatch(value.text)  # An app password.
        yield from judged(hit, "PASSWORD", value) if is_grouped else ()
        return
    is_word = value.text.isalnum() and (is_last or len(value.text) >= 16)
    if is_word or values.looks_chosen(value.text):
        yield from judged(hit, "PASSWORD", value)


def _confirm_positional(hit: Hit) -> Iterator[Finding]:
    """Clients and ciphers take their key, and connections their password, without naming it."""
    if "(" not in hit.before(hit.at, 200):
        return
    call = hit.behind(r"""(new )?(?<![\w.])([\w.]++)\(((?:[^()]*,)?) ?b?["']([^"']*)["'][,)]$""", 200)
    if call is None or not (call[1] or compiled(_TAKES_CREDENTIALS).search(call[2])):
        return
    if compiled(r"I[dD]$|Error|Exception|Public|Big|Hash").search(call[2]):
        return
    value = Value.of(call, 4)
    text = value.text
    # Hex of these lengths is a database or commit id, and `AC…` a Twilio account.
    is_id = compiled(r"[\da-f]{24}|[\da-f]{40}|AC[\da-f]{32}").fullmatch(text)
    is_key = (
        len(text) >= 16 and text.isalnum() and values.looks_random(text) and not (is_id or text.isdigit())
    )
    if is_key or (call[3] and values.looks_like_password(text)):
        yield hit.secret(value.start, value.end, "SECRET", sure=False)


def _confirm_typed(hit: Hit) -> Iterator[Finding]:
    if value := read_quoted(hit, hit.at - 1):
        yield from judged(hit, "PASSWORD", value)


def _confirm_signing(hit: Hit) -> Iterator[Finding]:
    value = read_quoted(hit, hit.at - 1)
    if value and not hit.match(r"""["'] ?:""", value.end):
        yield from judged(hit, "SIGNING_SECRET", value)


RULES = (
    Rule(
        "name-and-value-arguments",
        rf"(?i){CUE}{NAME_REST}{QUOTE} ?,",
        _confirm_pair,
        finds=(
            'os.getenv("DB_PASSWORD", "«{pw}»")',
            "define('AUTH_SALT', '«{b62:48}»');",
            'headers.put("X-Api-Key", "«{hex:32}»");',
            '["--password", "«{pw}»"]',
        ),
        spares=('fields = ["password", "email"]', 'os.getenv("API_KEY", "")', 'data.get("token", "unknown")'),
    ),
    Rule(
        "setter",
        rf"(?i){CUE}\w*\({QUOTE}",
        _confirm_setter,
        finds=('source.setPassword("«{pw}»");', 'Client.builder().apiKey("«{b62:32}»").build()'),
        spares=('getSecret("prod/db2")', 'getpass("Password: ")', 'map.containsKey("user1234")'),
    ),
    Rule(
        "login-arguments",
        rf"""{_LOGINS}(?: ?= ?)?\([^()\n\x00]+, ?["']""",
        _confirm_login,
        finds=('smtp.login("ops@corp.io", "«{pw}»")', "requests.get(url, auth=('bob', '«{pw}»'))"),
        spares=('login("username", "password")', "auth=(user, password)"),
    ),
    Rule(
        "positional-argument",
        (
            r"""[(,] ?b?["'][A-Za-z]*[0-9][A-Za-z0-9]{7,}["'][,)]""",
            r"""[(,] ?b?["'][a-z]{16}["'][,)]""",
            r"""[(,] ?b?["'][A-Za-z]*[a-z][A-Z]{2}[A-Za-z0-9]{10,}["'][,)]""",
            r"""["'], ?["'][A-Za-z!@#$%^&*+-]*[0-9][\w!@#$%^&*+]*["'][,)]""",
        ),
        _confirm_positional,
        finds=('FTP("ftp.corp.io", "upload", "«{pw}»")', "const maps = new Geocoder('«{hex:32}»')"),
        spares=('ObjectId("{hex:24}")', 'checkout("{hex:40}")', 'Font("Arial", "bold12")'),
    ),
    Rule(
        "typed-password",
        (
            r"""(?i)password[^\s\x00()]*\)\.(?:fill|type|send_?keys)\(["']""",
            r"""\.(?:fill|type)\([^\s\x00()]*(?i:password)[^\s\x00()]*, ?["']""",
        ),
        _confirm_typed,
        finds=("page.getByLabel('Password').fill('«{pw}»')",),
        spares=("page.getByLabel('Password').fill('')",),
    ),
    Rule(
        "signing-key",
        (
            r"""jwt\.(?:sign|verify|encode|decode)\((?:\{[^}\n\x00]*\}|[\w.]+), ?b?["']""",
            r"""createHmac\(["']\w+["'], ?["']""",
            r"""(?:hmac\.new|Fernet|HMAC256|SecretKeySpec|cookieParser|hashpw|password_hash)\(b?["']""",
            r"""(?:SignedString|CookieStore)\(\[\]byte\("|signWith\([\w.]+, ?["']""",
            r"""bcrypt(?:js)?(?:["']\))?\.\w+\(["']""",
        ),
        _confirm_signing,
        finds=("jwt.sign({ id: user.id }, '«{pw}»')", 'hmac.new(b"«{b62:20}»", body)'),
        spares=("jwt.sign(payload, secret)",),
    ),
)
