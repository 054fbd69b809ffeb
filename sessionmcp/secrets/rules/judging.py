"""Whether the value beside a name is a secret, given how much the name promises."""

from collections.abc import Iterator

from sessionmcp.model import MARKER_OPEN
from sessionmcp.secrets import values
from sessionmcp.secrets.names import Cue, cue_of, word_set, words_of
from sessionmcp.secrets.rules.reading import Value, extended
from sessionmcp.secrets.rules.rule import Finding, Hit, compiled
from sessionmcp.secrets.rules.surroundings import is_listed_checksum

# Types, keywords and what is commonly said about a password.
_ORDINARY = word_set(
    """str string text bytes byte int integer number bool boolean any object char varchar binary blob buffer
    array list dict map void never unknown symbol secretstr securestring option optional required
    nullable yes no on off ok okay not and or if else in is as of to for the a an it this that these
    those from with self new await async lambda function func fn def class return yield import let var
    const type value val values data input arg args param params name field form body result res req item
    row entry line key pw pwd pass passwd password passwords passphrase secret secrets token tokens hash
    digest env environment wrong right correct incorrect invalid valid missing present absent blank weak
    strong short long same different fine good bad safe unsafe secure insecure plain plaintext cleartext
    visible public private set reset sent kept shown given known read written lost stolen gone there
    above below default random mandatory necessary important sensitive available unavailable case unique
    old too also still now only just being what which where when how why all both either each always auto
    manual prompt ask inherit include omit error failure success fail done skip bcrypt scrypt argon
    keychain keyring vault file stdin email username user login confirm again enter show hide toggle
    label title description hint policy compat systemd files md trust peer ident basic bearer oauth jwt
    mine yours simple easy hard out up down broken stale ready over under here somewhere elsewhere
    nothing something anything one two first last hashed encrypted encoded salted stored saved changed
    updated expired disabled enabled confirmed auth tls cert"""
)
_INFLECTED = r"[a-z]{3,}(?:ed|ing|ly|able|ible|tion|ment)"
SENTENCE_WORDS = word_set(
    """the a an is are was be to of for in on or and not must should your you please enter this that with if
    has have cannot can at from no by will it use used way much very"""
)
_MESSAGE_WORDS = word_set(
    """not must should your please enter cannot here use used from required invalid incorrect missing see
    least characters chars too only optional leave empty"""
)
_CUE_WORDS = word_set(
    "password passwords passwd pwd pass pw passphrase secret token key apikey credential credentials"
)
_CHINESE_TALK = (
    r"[密口秘][码碼令钥鑰]|令牌|[的了吗呢吧请請没未必]|不[能对是可会要正同一够上了到进]|什么|多少|哪|啥|怎|错误|正确|为空|^空|加密|明文|哈希|随机"
    r"|默认|一样|相同|长度|字符|至少|可选|选填|用户|登录|验证|输入|过期|有效|无效|成功|失败|修改|重置|忘记|确认|以下"
    r"|如下|一个|这个|那个|通过|使用|用来|用于|需要|存储|保存|配置|环境"
    r"|敏感|信息|数据|字段|参数|可以|安全|简单|复杂|一致|唯一|固定|动态|区分|\d[位天次]|パスワード|してください|비밀번호"
)
_LABELS = r"(?i)passwort|kennwort|mot de passe|contrase.a|senha|wachtwoord|[Пп]ароль|has.o|l.senord"
_ENDS_LIKE_A_PASSWORD = r"\d\d[!-~]?$|\d{4}|[a-zа-я_@#!.-].*\d[!-~]?$"
_SHORT_LIVED = r"(?i)[cx]srf|authenticity|verif|reset|nonce"
# Digests, publishable keys, wallets, colours, format strings, e-mail addresses and CI cache keys.
_OTHER_MATERIAL = (
    r"^(?:(?:sha\d+|md5)[:=-]|pk_|0x\w{40}$|#[\da-fA-F]{8}$)|%[\d.]*[sf](?![a-z\d])|@[a-z]+\.[a-z]+$"
    r"|^[A-Za-z]{3,}-[a-z]{2,}-.*[\da-f]{40}|:\d+\.\d+|^[a-z_.:-]+[_.:-]v\d+$|^[A-Z]+#"
)
_CALLS_ITSELF_SECRET = r"(?i)(?:secret|signing|secure)(?![_.-]?(?:key|name)?$)|sign\w*key$"
# Passwords do this, and code does not.
AFTER_BRACKET = r"[)\]][\w!@#$%^]*(?:\d[^()]*|\w!)$"
_CODE_OR_LINK = (
    r"[\w.]+[(\[].*|--?[a-z]+(?:[-=].*)?|.*\w=[^=].*|[@#](?:[A-Za-z_]+|[\da-f]+)|[A-Z]+-\d+|[a-z]+(?:[_.][a-z]+\d?)+|(?=.*\d\d)[\da-f]{7}"
    r"|.*\*\*.*|.*<.*>|[a-z]+(?:/[a-z][\w.-]*){2,}|.*:\d+:.*"
)
_LITTLE_SENTENCE = r"""\w[\w'"!$#@-]*(?:\(\w+\))?(?:[,:]? [\w'"!$#@&][\w'"!$#@-]*){1,7}"""
_RESPELLED = r"[A-Za-z]+[013]+[a-z]+\b(?<!i18n)"
_JOINED_WORDS = r"[A-Za-z][A-Za-z\d]*(?:(?:[._-]|<(?=3))[A-Za-z\d]+)*(?:\(\d{2,}\))?!?"
OCTETS = r"(?:(?:0x\w\w|\d{1,3}),\s*){15,63}(?:0x\w\w|\d{1,3})"
_EVERY_CLASS = r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?!.*(?:\\[a-z]|[az]-[zZ]|0-9))[!-~]{12,}"
_KEY_MATERIAL = r"[\w+/=.~:|%!@#$^&*-]+"


def judged(hit: Hit, name: str, value: Value, cue: Cue | None = None, service: str = "") -> Iterator[Finding]:
    """The finding, if `value` is one. `cue` overrides what the name says."""
    cue = cue_of(name) if cue is None else cue
    is_field_name = value.text == "password" and hit.is_source()
    is_checksum = cue == "hint" and is_listed_checksum(hit, value.text)
    if not (is_field_name or is_checksum) and is_secret(name, cue, value):
        # Many things that are called a key or a signature are random without being credentials.
        credible = cue != "hint" or name.isupper() or name.lower().endswith("token")
        credible = credible and not compiled(_SHORT_LIVED).search(name)
        name = name.removeprefix("self.").removeprefix("this.")
        yield hit.secret(value.start, extended(hit, value), name, service, credible and not hit.is_sample())
    elif cue == "password" and value.quoted and _could_be_passphrase(value.text):
        yield hit.secret(value.start, value.end, name, service, sure=False)


def is_secret(name: str, cue: Cue, value: Value) -> bool:
    text = value.text[:400]
    if cue in ("", "setting") or len(text) < (8 if cue == "hint" else 2) or MARKER_OPEN in text:
        return False
    if "," in text and compiled(OCTETS).match(text):
        return True
    if cue == "hint" and not _is_key_material(name, text):
        return False
    if values.is_reference(text) or values.is_blank(text) or values.is_location(text):
        return False
    if not text.isascii() and compiled(f"{_LABELS}|{_CHINESE_TALK}").search(text):
        return compiled(_ENDS_LIKE_A_PASSWORD).search(text) is not None and " " not in text
    if cue == "secret" and compiled(r"[a-z_]+:[a-z_]+:[\w:{}*]+").fullmatch(text):
        return False  # The key of a cache.
    if " " in text:
        return _is_passphrase(name, text)
    if text.isdigit():
        return len(text) >= (4 if cue == "password" else 6)
    if name.isupper() and "_" in name and cue == "password" and len(text) == 2 and text.isalnum():
        return not is_ordinary(text)
    if values.is_technical(text) and "@" not in text:
        return False
    return len(text) >= 3 - (not text.isascii()) and not _is_about_secrets(name, text)


def is_ordinary(word: str) -> bool:
    """A word that describes a password far more often than it is one."""
    return word.lower() in _ORDINARY or compiled(_INFLECTED).fullmatch(word.lower()) is not None


def is_own_wording(text: str) -> bool:
    """`BlueMoon`, `paint.by.numbers`: words that a person chose, and not those of code about a password."""
    if not compiled(_JOINED_WORDS).fullmatch(text) or names_a_secret(text):
        return False
    words = words_of(text)
    return len(text) >= 3 and _ORDINARY.isdisjoint((words[0], words[-1]))


def names_a_secret(identifier: str) -> bool:
    """`hashedPassword`, `API_KEY`: a variable that holds one."""
    return not _CUE_WORDS.isdisjoint(words_of(identifier))


def looks_told(word: str, cue: Cue) -> bool:
    """Whether a word in a sentence looks like the secret itself."""
    if " " in word or is_code_or_link(word):
        return False
    if cue == "password":
        is_generated = len(word) >= 10 and values.is_scrambled(word) and values.word_share(word) < 0.45
        return len(word) >= 4 if word.isdigit() else values.looks_chosen(word) or is_generated
    return len(word) >= 12 and values.looks_random(word) and not names_a_secret(word[-12:])


def is_code_or_link(word: str) -> bool:
    return compiled(_CODE_OR_LINK).fullmatch(word[:300]) is not None and not compiled(AFTER_BRACKET).search(
        word[:300]
    )


def _is_key_material(name: str, text: str) -> bool:
    """Whether a value makes up for a name that merely hints."""
    if compiled(_OTHER_MATERIAL).search(text):
        return False
    if name.endswith(("_AUTH", "_CREDENTIALS")):
        return " " not in text and (values.looks_chosen(text) or values.is_scrambled(text))
    if not compiled(_KEY_MATERIAL).fullmatch(text):
        return compiled(_EVERY_CLASS).fullmatch(text) is not None and values.word_share(text) < 0.25
    if name.isupper() and name.endswith("TOKEN") and values.looks_random(text) and len(text) >= 12:
        return True
    if len(text) >= 16 and compiled(_CALLS_ITSELF_SECRET).search(text):
        return text.isalnum() or (values.looks_chosen(text) and "/" not in text and "." not in text)
    is_random = len(text) >= 16 and values.looks_random(text)
    if name.lower().rstrip("0123456789").endswith(("key", "keys")) and not name.isupper():
        # Most such keys index a map or a list.
        return is_random and not values.is_uuid(text) and not _is_label(text)
    if values.looks_like_password(text):
        return True
    if text.isdigit() or (_is_label(text) and "auth" not in words_of(name)[1:]):
        return False
    return is_random or values.looks_chosen(text) or (len(text) >= 12 and values.is_scrambled(text))


def _is_label(text: str) -> bool:
    """Short parts joined by punctuation, as in `user:42:v2` or `app.nav.h1`."""
    parts = compiled(r"[_.:/|-]+").split(text)
    is_plain = compiled(r"[A-Za-z]{0,14}\d{0,2}[a-z]?|\d{1,8}").fullmatch
    plain = [part for part in parts if is_plain(part)]
    is_worded = sum(part.isalpha() and len(part) > 3 for part in plain) >= 4
    is_worded = is_worded or (len(parts) >= 6 and len(plain) >= len(parts) - 1 and not values.is_uuid(text))
    if len(text) >= 20 and values.word_share(text) < 0.3 and not text.islower():
        return False
    return len(parts) > 1 and (len(plain) == len(parts) or is_worded) and not names_a_secret(text)


def _is_passphrase(name: str, text: str) -> bool:
    """Words with spaces between them are one, unless they are code, a label or a message."""
    words = text.lower().split()
    if text[0] in " )]},;+." or text[-1] in " :(=+,":
        return False
    if sum(values.looks_random(word) and values.looks_chosen(word) for word in text.split()) > 1:
        return len(text) > 40 or not compiled(r"\w\(|^\w+=").search(text)  # A salt of all characters.
    if compiled(r" [-+|&=%]+ |(?<!\w)\$\(| --?\w").search(text):
        return False
    is_message = not _MESSAGE_WORDS.isdisjoint(words) or compiled(_LABELS).search(text)
    if name.isupper() and text.islower() and len(words) >= 4 and cue_of(words_of(name)[-1]):
        return not is_message
    if ("mnemonic" in name.lower() or "phrase" in name.lower()) and not any(map(str.isdigit, text)):
        is_list = len(words) >= 6 or (text.islower() and len(SENTENCE_WORDS.intersection(words)) <= 1)
        return len(words) >= 3 and is_list and not names_a_secret(text)
    is_sentence = text[0].isupper() and not SENTENCE_WORDS.isdisjoint(words)
    if not (is_message or is_sentence or names_a_secret(text) or words[0] in ("the", "a", "an", "if")):
        return not all(map(is_ordinary, words)) and len(words) <= 8
    ends_like_one = values.looks_chosen(words[-1]) or (words[-1].isdigit() and not is_message)
    return len(words) <= 6 and text[0].islower() and ends_like_one and "=" not in text


def _could_be_passphrase(text: str) -> bool:
    """People choose little sentences too. What is said about a password names it, or instructs."""
    if not compiled(_LITTLE_SENTENCE).fullmatch(text) or values.is_blank(text):
        return False
    if compiled(_RESPELLED).match(text):
        return True
    if names_a_secret(text):
        return False
    words = compiled(r"[a-z]+").findall(text.lower())
    instructing = _MESSAGE_WORDS.intersection(words)
    is_message = instructing and (text[0].isupper() or words[0] in instructing or len(instructing) > 1)
    telling = [word for word in words if not is_ordinary(word) and word not in SENTENCE_WORDS]
    return not (is_message or compiled(_LABELS).search(text)) and len(telling) >= 2


def _is_about_secrets(name: str, text: str) -> bool:
    """A type, a label, or the name of a field or variable."""
    if text.rstrip("?").isalpha() and (
        text.rstrip("?").lower() in _ORDINARY or compiled(_LABELS).fullmatch(text)
    ):
        # These two are real, if poor, values of an environment variable.
        return not (
            text in ("password", "secret")
            and name.isupper()
            and len(words_of(name)) > 1
            and "URL" not in name
        )
    if not compiled(r"[#.:@]?[A-Za-z_][A-Za-z_.:/\[\]-]*").fullmatch(text):
        return compiled(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+").fullmatch(text) is not None and names_a_secret(text)
    words = words_of(text)
    if (
        (text.isupper() and len(words) > 2)
        or words == words_of(name)[-len(words) :]
        or text in ("same-origin", "current-password", "new-password")
    ):
        return True
    if not names_a_secret(text):
        return len(words) > 1 and all(map(is_ordinary, words))
    return text.isupper() or not text[0].isalpha() or "." in text or "/" in text or words[0] in ("x", "auth")
