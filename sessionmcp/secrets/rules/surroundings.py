"""What stands before a word, for the rules that start from the value and not from a name."""

from sessionmcp.secrets.names import word_set, words_of
from sessionmcp.secrets.rules.reading import split_name
from sessionmcp.secrets.rules.rule import Hit, compiled

# What follows one of these words is a name, a place or a digest.
NAMING = word_set(
    """id ids uid uuid guid sid kid hash sha md digest checksum commit rev revision etag fingerprint
    thumbprint integrity address constraint index tx txid spreadsheet sheet document folder nonce cursor
    name user username account host hostname server database db schema table bucket branch version model
    file path url image tag pod node namespace region tenant project request trace span session message
    class code error status type email issue ticket serial ref build job role group domain port ssid
    challenge state signature subject openid import def function func const"""
)
_NAMING_IN_CHINESE = ("用户", "号", "名", "表", "库", "字段", "分支", "版本", "哈希", "提交", "指纹")


def context_of(hit: Hit, start: int, reach: int, lines: int) -> str:
    """What precedes `start`. It stops at a marker or cut, so that redacted text yields nothing new."""
    context = hit.text[max(0, start - reach) : start]
    context = context[max(map(context.rfind, "\0⟧…")) + 1 :]
    if lines == 1:
        return context.rpartition("\n")[2]
    return "\n".join(compiled(r"\n+").split(context)[-lines:])


def is_named_otherwise(context: str) -> bool:
    """The word after `context` is called an id, a name or a place."""
    head = context[-60:].rstrip(" \t\\\"'`*=:>([：是为").removesuffix(" is").removesuffix(" was")
    label = label_of(head)
    is_id = label.endswith("id") and not label.endswith(("valid", "aid", "oid", "ssid"))
    return is_id or label in NAMING or head.endswith(_NAMING_IN_CHINESE)


def is_listed_checksum(hit: Hit, word: str) -> bool:
    """As in Podfile.lock. A text with a cut may have lost the heading, but passed the rules with it."""
    return len(word) == 40 and compiled("CHECKSUMS|characters cut …]").search(hit.above(2000)) is not None


def label_of(context: str) -> str:
    """The word directly before a value."""
    return "".join(words_of(split_name(context.rstrip(" \t\\\"'`=:>(["))[1])[-1:])
