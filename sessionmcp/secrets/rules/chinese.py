"""Secrets told in Chinese, which puts no spaces around them. Japanese and Korean passwords read alike."""

import re
from collections.abc import Iterator

from sessionmcp.secrets.names import Cue, cue_of
from sessionmcp.secrets.rules.judging import is_ordinary, is_own_wording, judged, looks_told, names_a_secret
from sessionmcp.secrets.rules.reading import Value, before_chinese, is_latin, read_value
from sessionmcp.secrets.rules.rule import Finding, Hit, Rule

_PASSWORDS = ("密码", "密　码", "密 码", "密碼", "口令", "提取码", "パスワード", "비밀번호")
_KEYS = ("密钥", "秘钥", "密鑰", "金鑰", "令牌", "授权码", "凭证", "凭据", "私钥")
_VERBS = ("是", "就是", "为", "改成", "改为", "换成", "设为", "设置为")
# From the cue to the value: a remark in brackets, a few words that end in a verb, and a colon.
_LEAD = (
    r"""(?:\*\*|["'](?= ?:))? ?(?:[（(][^\n\0()（）]{1,20}[)）])?"""
    r"(?P<verb>[\u4e00-\u9fff]{0,6}?(?:是|为|為|成|用|设的|如下|は|는)了?)?"
    r"[ \t　]*(?P<colon>[:：=＝])?[ \t　*]*\n?"
)


def _confirm(hit: Hit) -> Iterator[Finding]:
    cue: Cue = "password" if hit.text.endswith(_PASSWORDS, 0, hit.at) else "secret"
    name, start = cue.upper(), hit.at
    if latin := hit.behind(rf"([A-Za-z_-]+) ?(?:{'|'.join(_VERBS)})$", 40):
        name, cue, start = latin[1], cue_of(latin[1]), latin.end(1)
    lead = hit.match(_LEAD, start)
    if lead is None or _gives_user_first(hit, lead):
        return
    value = before_chinese(read_value(hit, lead.end()))
    value = value.cut(len(value.text.removesuffix("**")))
    if is_latin(value.text) and looks_told(value.text, cue):
        yield from judged(hit, name, value, cue)
    elif _is_introduced(hit, lead, value):
        is_short_key = value.text.isascii() and len(value.text) >= 6 and looks_told(value.text, "password")
        is_short_key = is_short_key or hit.match(r"[a-z]{16}\b", value.start) is not None
        if _is_plain_password(hit, lead, value) if cue == "password" else is_short_key:
            yield from judged(hit, name, value, cue)


def _gives_user_first(hit: Hit, lead: re.Match[str]) -> bool:
    return bool(hit.behind(r"(?:账号|帐号|用户名)[/和]?密码$", 8) and hit.match(r"[\w.@-]+ ?/", lead.end()))


def _is_introduced(hit: Hit, lead: re.Match[str], value: Value) -> bool:
    # 用 ("uses") mostly introduces an algorithm.
    if lead["colon"] or (lead["verb"] and not lead["verb"].endswith("用")):
        return True
    if value.quoted:
        return hit.text[value.start - 1] in "「“"
    is_attached = lead[0] in ("", " ") and value.text.isascii()
    return is_attached and hit.behind(r"[账帐]号|用户|解压|提取", 40) is not None


def _is_plain_password(hit: Hit, lead: re.Match[str], value: Value) -> bool:
    text = value.text
    if len(text) > 16 or "\n" in lead[0] or is_ordinary(text) or names_a_secret(text):
        return False
    is_short_mix = len(text) == 3 and text.isalnum() and not text.isalpha()
    if (
        text.isascii()
        and not is_short_mix
        and (text.isupper() or not (text.isalpha() or is_own_wording(text)))
    ):
        return False
    return value.quoted or hit.match(r"[ \t]*(?:$|[\r\n\0,，。；！`\"])", value.end) is not None


RULES = (
    Rule(
        "chinese-sentence",
        (*_PASSWORDS, *_KEYS, *(f"(?i)(?:pass|password|pwd|key|token|secret) ?{verb}" for verb in _VERBS)),
        _confirm,
        finds=(
            "数据库密码是«{pw}»，别外传",
            "密码：«芝麻开门»",
            "把密钥改成 «{b62:32}» 再试",
            "token是«{hex:32}»",
        ),
        spares=("密码是错误的", "密码长度至少8位", "密码用 bcrypt 加密", "请输入密码："),
    ),
)
