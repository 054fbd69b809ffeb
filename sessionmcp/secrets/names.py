"""What the name of a variable, field, flag or header says about its value."""

import re
from functools import lru_cache
from typing import Literal

Cue = Literal["password", "secret", "hint", "setting", ""]
"""A `password` may be any text, a `secret` is no plain word, and a `hint` counts only on a random value."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PASSWORD = re.compile(
    r"\w*(?:passwords?|passwd|passphrase|passcode|passkey|passwort|pwd)|masterauth|authtok|pw|pswd|psw|psk|mnemonic"
    r"|senha|contrasena|kennwort|wachtwoord|mima|\w{2,}pw"
    r"|(?!by|com|encom|sur|over|under|tres|multi|sub|low|high|band|one|two|pre|post|render|first)\w{2,}pass"
)
_SECRET = re.compile(
    r"\w*secret|\w*(?:api|app|access|secret|private|auth|master|license|encryption)keys?"
    r"|\w*(?:api|access|auth|refresh|bot|session)token|bearer"
)
_NO_KEY = re.compile(r"(?:mon|don|hot|tur|hoc|joc|whis|sub|pub|public|signing|host|site|sort)key")
_SESSION_HEADER = re.compile(r"(?i)(?:api|auth|user)-session(?:-id)?$|_session$")
_HINTS = word_set(
    """key keys token tokens secrets credential credentials creds auth authorization salt pepper sig pat sk
    tk ak cookie sessionid sessid phpsessid jsessionid hmac jwt seed sessdata license licence"""
)
_SECRET_KINDS = word_set(
    """api app access secret private priv auth master license licence encryption encrypt signing sign client
    account subscription admin service role session shared jwt hmac aes crypto cipher deploy refresh bot
    bearer oauth personal security webhook server write ingest mch pay application consumer unseal preshared
    activation product recovery decryption sdk integration stream"""
)
# A key or token of these kinds opens nothing.
_PUBLIC_KINDS = word_set(
    """public pub publishable site cache foreign sort partition hash range row object idempotency storage
    lookup map dedup dedupe duplicate unique index query translation message i label gpg kms socket host
    page next prev continuation cursor sync cancel cancellation eos bos pad unk sep cls mask start end
    stop max min total input output num design color contract commit file method function type project
    issue recv ssh past"""
)
_PASS_IS_A_VERB = word_set(
    """first second third single multi render shadow compiler proxy fastcgi uwsgi grpc scgi low high band
    forward backward to should must will did does all tests test boarding next last current lint one two"""
)
_PHRASE_KINDS = word_set("pass seed recovery secret master backup key")
_CODE_KINDS = word_set("access activation auth authorization backup license recovery security unlock")
_PIN_KINDS = word_set("admin user card sim device login security token key hsm so unlock")
_ASKS_OR_ACTS = word_set(
    """is has have no use show hide require requires need needs allow enable disable include with without
    forgot invalid wrong missing incorrect bad weak change reset validate check on handle toggle err error
    label update skip ask prompt pull"""
)
_NEUTRAL_ENDINGS = word_set(
    """value val material str string text plain plaintext raw b base hex encoded prod production dev
    development staging stage test live local old new v backup primary secondary default confirm
    confirmation"""
)
# After a cue, these make the name describe the secret instead of holding it.
_DESCRIBING = word_set(
    """file files path dir url uri endpoint name names id ids type types kind length len size count limit
    field label placeholder hint prompt message msg error regex pattern policy header prefix suffix env var
    ref arn ttl expiry expires expiration timeout lifetime at time date enabled required mode method format
    algorithm alg version provider source location param input title description address fingerprint digest
    checksum sha usage budget index class selector command cmd helper encoder manager store encryption
    alias"""
)
_SETTING_ENDINGS = word_set(
    """url uri dsn host hostname endpoint server port user username database db bucket region appid domain
    broker brokers addr"""
)
_IDENTIFIED = word_set("app client account tenant project org organization key team corp agent mch zone")


def words_of(name: str) -> list[str]:
    """`dbPassword`, `DB_PASSWORD` and `db.password2` all give db, password."""
    return [word.lower() for word in _WORD.findall(name)]


@lru_cache(maxsize=4096)
def cue_of(name: str) -> Cue:
    words = words_of(name.rpartition(".")[2] if name[:1].isupper() and not name.isupper() else name)
    while len(words) > 1 and words[-1] in _NEUTRAL_ENDINGS:
        words.pop()
    if (
        not words
        or name in ("OLDPWD", "NOPASSWD")
        or words[-3:-1] == ["public", "key"]
        or words[0] == "existing"
    ):
        return ""
    if cue := _ending_cue(words):
        asks = len(words) > 1 and not _ASKS_OR_ACTS.isdisjoint((words[0], words[-2]))
        return "hint" if asks else cue
    if (
        words[-3:] == ["access", "key", "id"]
        or words[-2:] == ["secret", "id"]
        or _SESSION_HEADER.search(name)
    ):
        return "hint"
    if _names_a_setting(words):
        return "setting"
    if _DESCRIBING.isdisjoint(words[-2:]) and any(_ending_cue(words[:n]) for n in range(1, len(words))):
        return "hint"
    return ""


def is_public(phrase: str) -> bool:
    """It ends in a key or token that opens nothing: `the public key`, `nextPageToken`."""
    words = words_of(phrase)
    is_qualified = not _PUBLIC_KINDS.isdisjoint(words[-2:-1]) or "public" in words[-3:]
    return is_qualified or any(map(_NO_KEY.fullmatch, words[-1:]))


def _ending_cue(words: list[str]) -> Cue:
    last, before = words[-1], words[-2] if len(words) > 1 else ""
    if _PASSWORD.fullmatch(last) or (last == "phrase" and before in _PHRASE_KINDS):
        return "password"
    if (before, last) in (("pass", "word"), ("pass", "wd"), ("pass", "code")):
        return "password"
    if last == "pass":
        return "" if before in _PASS_IS_A_VERB else "password"
    if last == "pin" and before in _PIN_KINDS:
        return "password"
    if _SECRET.fullmatch(last) or (before, last) in (("key", "base"), ("api", "hash")):
        return "secret"
    if last in ("key", "keys", "token", "tokens") and before in _SECRET_KINDS:
        return "secret"
    if last in ("code", "codes") and not _CODE_KINDS.isdisjoint(words[-3:-1]) and before not in _DESCRIBING:
        return "hint"
    if last in _HINTS or (last.endswith(("token", "key")) and not _NO_KEY.fullmatch(last)):
        return "" if before in _PUBLIC_KINDS and last not in ("salt", "pepper") else "hint"
    return ""


def _names_a_setting(words: list[str]) -> bool:
    if len(words) < 2:
        return words[0] in ("pghost", "pguser", "pgdatabase", "pgport", "appid", "dsn")
    if words[-1] in ("id", "sid"):
        return words[-2] in _IDENTIFIED
    return words[-1] in _SETTING_ENDINGS or words[-2:] in (["api", "base"], ["db", "name"])
