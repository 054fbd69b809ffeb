"""Markup and manifests, where the name and the value stand in separate fields."""

from collections.abc import Iterator

from sessionmcp.secrets.names import cue_of
from sessionmcp.secrets.rules.judging import is_own_wording, judged
from sessionmcp.secrets.rules.reading import CUE, LINE_PREFIX, NAME_REST, Value, read_value, split_name
from sessionmcp.secrets.rules.rule import Finding, Hit, Rule, compiled

_BETWEEN = r"""(?:[\s\\"',{+>:-]|\\n|\d+(?:→|[\t:|-])|[\w./-]+[:-]\d+[:-]|(?<=\s)(?:#|//) [^\n\0]*+)"""
_OTHER_FIELDS = (
    r"""(?:(?!name|key|value|default|android)\w+\\*"? *[=:] *"""
    r"""(?:\\*"[^"\n\0]*"|[^\s\0,"]+(?: [a-z]+)*)[\s,\\"]++(?:\d+[→\t]\s*)?){0,3}"""
)
_VALUE_FIELD = r"""(?:(?:Parameter|Secret|android:)?value|default|content)\\*["']?[ \t]*[:=]"""
_LAST_CUE = rf"(?i)({CUE}[\w.-]*+)(?>{_BETWEEN}{{1,80}}){_OTHER_FIELDS}{_VALUE_FIELD}$"
_VALUE_FIRST = (
    r"""(?i)(?:- |\{\s*|<\w+ )"?value"? ?[:=] ?("[^"\n]*"|[^\s,]+),?"""
    r"""\s+"?(?:name|key)"? ?[:=] ?["']?([\w.-]+)$"""
)
_NAMING = r"""(?i)(?:name|key|variable|id|type|label|path)\\*["']?[ \t]*[:= ][ \t]*\\*["']?[\w:/]*$"""
_PHRASE = r"([\w!-]+(?: [\w!-]+)+)[ \t]*(?:$|[\r\n\0])"
_TEXT = r"\s*(?:<[Vv]alue(?: [^<>\n]*)?>)?(?:<!\[CDATA\[([^\n\0]{1,300}?)\]\]>|([^<\n\0]*[^<\s\0]))\s*</"


def _confirm_fields(hit: Hit) -> Iterator[Finding]:
    window = hit.above(300)
    cue = compiled(_LAST_CUE).search(window)
    if cue is None:
        return
    head, name = split_name(window[: cue.end(1)])
    is_block = head[-1:] in (" ", "\n", "", '"') and window.startswith((":\n", ": {", '": {'), cue.end(1))
    if is_block or compiled(_NAMING).search(head[-60:]):
        value = read_value(hit, hit.skip(r"[ \t]*", hit.at))
        if not value.quoted and cue_of(name) == "password" and (words := hit.match(_PHRASE, value.start)):
            value = Value.of(words)
        is_code = compiled(r"[{(]|^[a-z_]+(?:\.[a-z_]+)+$").search(value.text) and not is_own_wording(
            value.text
        )
        if value.quoted or not is_code:
            yield from judged(hit, name, value)


def _confirm_value_first(hit: Hit) -> Iterator[Finding]:
    """Only at the start of an item: elsewhere the value belongs to the name before it."""
    window = hit.above(400)
    item = compiled(_VALUE_FIRST).search(window)
    if item and (rest := hit.match(r"[\w.-]*", hit.at)):
        value = read_value(hit, hit.at - len(window) + item.start(1))
        yield from judged(hit, item[2] + rest[0], value)


def _confirm_element(hit: Hit) -> Iterator[Finding]:
    tag = hit.before(hit.at - 1).rpartition("<")[2]
    start = hit.at
    if tag.startswith("/"):
        return
    element = tag.partition(" ")[0].rpartition(":")[2]
    attribute = compiled(r"""\b(?i:name|key)=\\*["']([\w.:-]+)""").search(tag)
    name = attribute[1] if attribute and not cue_of(element) else element
    # A component named <Password> or <ApiKey> holds a label, not a value.
    is_label = element[:1].isupper() or name != element or hit.is_source()
    if (text := _element_text(hit, start)) and not (is_label and " " in text.text):
        yield from judged(hit, name, text)


def _confirm_sibling(hit: Hit) -> Iterator[Finding]:
    head = hit.above(200).rpartition("</")[0]
    if text := _element_text(hit, hit.at):
        yield from judged(hit, split_name(head)[1], text)


def _element_text(hit: Hit, start: int) -> Value | None:
    text = hit.match(_TEXT, start, 4096)
    return Value.of(text, 1 if text[1] else 2) if text else None


def _confirm_secret_data(hit: Hit) -> Iterator[Finding]:
    """Every value of a Kubernetes Secret, whatever its name. kubectl prints `kind` after `data`."""
    above = hit.above(1500).rpartition("\n---")[2]
    header = compiled(rf"{LINE_PREFIX}").match(hit.before(hit.at - 1))
    depth = len(header[0]) if header else 0
    entries, position = [], hit.at
    entry_pattern = rf"""({LINE_PREFIX})"?([\w.-]+)"?: +["']?([^\s\0"']+)["']?,?[ \t]*(?:\r?\n|$|(?=\0))"""
    while (entry := hit.match(entry_pattern, position, 20_000)) and len(entry[1]) > depth:
        entries.append(entry)
        position = entry.end()
    kinds = compiled(r'\bkind"?: "?(\w+)')
    below = kinds.search(hit.text[position : position + 40].partition("\0")[0].partition("---")[0])
    if (below[1] if below else "".join(kinds.findall(above)[-1:])) != "Secret":
        return
    for entry in entries:
        encoded = compiled(r"[A-Za-z\d+/]{4,}=*").fullmatch(entry[3]) and "stringData" not in above[-16:]
        if encoded and not entry[2].endswith((".crt", "namespace")):
            for found in judged(hit, entry[2], Value.of(entry, 3), "password"):
                yield found._replace(confident=found.confident and cue_of(entry[2]) not in ("", "setting"))


RULES = (
    Rule(
        "name-and-value-fields",
        (
            r"""(?i)(?:pass|pwd|secret|token|key|_auth)[\w.-]*(?:[\\"',\r]|: \{|:?\n)"""
            rf"[^\n\x00]*(?:\n[^\n\x00]*){{0,3}}{_VALUE_FIELD}",
            r"""(?i)variable "\w*(?:pass|pwd|secret|token|key)\w*" \{[^}\x00]*default *=""",
        ),
        _confirm_fields,
        finds=(
            "- name: DB_PASSWORD\n  value: «{pw}»",
            "- name: DB_PASSWORD\n  # rotate yearly\n  value: «{pw}»",
            '{"name": "API_TOKEN", "value": "«{b62:32}»"}',
            '<add key="SmtpPassword" value="«{pw}»" />',
            'variable "db_password" {\n  type = string\n  default = "«{pw}»"\n}',
        ),
        spares=(
            "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:",
            '<input type="password" value={password} />',
            '{"key": "color", "value": "teal500"}',
        ),
    ),
    Rule(
        "value-and-name-fields",
        r"""(?i)value"? ?[:=][^\n\x00]*\s+"?(?:name|key)"? ?[:=] ?["']?"""
        r"""[\w.-]*(?:pass|pwd|secret|token|key)""",
        _confirm_value_first,
        finds=("- value: «{pw}»\n  name: DB_PASSWORD", '{"value": "«{b62:32}»", "key": "API_TOKEN"}'),
        spares=("- name: REGION\n  value: west12\n- name: DB_PASSWORD",),
    ),
    Rule(
        "xml-element",
        (
            rf"<[\w:.-]*{CUE}{NAME_REST}(?: [^<>\n\x00]*)?>",
            rf"""<\w+ (?i:name|key)=[\\"']+[\w.:-]*{CUE}[^<>\n\x00]*>""",
        ),
        _confirm_element,
        finds=(
            "<password>«{pw}»</password>",
            "<gpg.passphrase>«snow on a tin roof»</gpg.passphrase>",
            '<string name="maps_api_key">«{b62:32}»</string>',
        ),
        spares=("<password>${env.PASSWORD}</password>", '<string name="password">Password</string>'),
    ),
    Rule(
        "xml-siblings",
        r"(?i)(?:pass|pwd|secret|token|key)[\w.-]*</[\w-]*(?:key|name)>\s*<[\w-]*(?:string|value)>",
        _confirm_sibling,
        finds=(
            "<key>APIKey</key>\n<string>«{b62:32}»</string>",
            "<param-name>smtpPassword</param-name>\n<param-value>«maple77»</param-value>",
        ),
        spares=("<name>password.policy</name><value>strict1</value>",),
    ),
    Rule(
        "kubernetes-secret",
        r'[\s"]data"?:(?: \{)?\r?\n',
        _confirm_secret_data,
        finds=(
            "kind: Secret\ndata:\n  dsn: «{b64:40}»\n",
            "apiVersion: v1\ndata:\n  a: «{b64:16}»\nkind: Secret",
        ),
        spares=("kind: ConfigMap\ndata:\n  build: {b62:16}\n",),
    ),
)
