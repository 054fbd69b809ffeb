import secrets
from pathlib import Path

import pytest

from sessionmcp.store.code.contents import stored_strings
from sessionmcp.store.code.schema import CODE
from sessionmcp.store.database import reading
from tests.code.samples import CHARGE, RETRY

PATH = "/code/shop/util.py"
ANSWERS = (("find", "stripe"), ("find", "retry"), ("find",), ("dup",), ("map",), ("index",))


@pytest.fixture
def everything_kept(settings):
    """The store's raw bytes, search terms included, and every text that it holds compressed."""

    def kept():
        with reading(settings, CODE) as db:
            texts = "".join(text for _, text in stored_strings(db))
        return texts.encode() + b"".join(path.read_bytes() for path in Path(settings.home).glob("code.db*"))

    return kept


def test_secrets_are_redacted_from_disk_and_from_transcripts(cli, history, project, everything_kept):
    first, second, third = (f"ghp_{secrets.token_hex(18)}" for _ in range(3))
    root = project("shop", {"a.py": f'def login(token="{first}"):\n    pass\n'})
    history.session(root).write(root / "b.py", f'KEY = "{second}"\n').edit(
        root / "c.py", "x", f'y = "{third}"'
    )
    cli("index")
    assert "⟦SECRET:" in cli("code", "find", "login")
    assert not any(token[4:].encode() in everything_kept() for token in (first, second, third))


def test_a_key_of_many_lines_does_not_shift_line_numbers(cli, project, find):
    lines = [
        "-----BEGIN RSA PRIVATE " + "KEY-----",
        *(secrets.token_hex(32) for _ in range(5)),
        "-----END RSA PRIVATE KEY-----",
    ]
    code = 'KEY = """' + "\n".join(lines) + '"""\n\n' + RETRY
    cli("code", "index", project("shop", {"a.py": code}))
    assert lines[2] not in cli("code", "show", "a.py")
    assert find("backoff")[0]["line"] == 9


def test_a_value_learned_later_leaves_code_already_stored(cli, history, names, everything_kept):
    value = f"zq{secrets.token_hex(10)}"
    session = history.session().write(PATH, f'def old():\n    """{value} was here."""\n')
    session.write("/code/shop/b.py", f'def greet():\n    """Says {value}."""\n').edit(
        "/code/shop/c.py", value, "x"
    )
    cli("index")
    session.write(PATH, "pass\n")
    cli("index")
    assert value.encode() in everything_kept()
    history.session().user(f"set DB_PASSWORD={value}")
    cli("index")
    assert value[2:].encode() not in everything_kept()
    assert names("greet") == ["greet"]


def test_forgetting_a_session_erases_the_code_seen_only_there(cli, history, names, everything_kept):
    writer = history.session().write(PATH, "def zanzibar():\n    return 1\n").write("/code/shop/a.py", RETRY)
    history.session(at="2026-03-03T09:00:00Z").edit(
        PATH, "    return 1", "    return 1\n\ndef later():\n    pass"
    )
    history.session("/code/blog").write("/code/blog/a.py", RETRY)
    cli("index")
    assert "zanzibar" in cli("code", "show", PATH + ":zanzibar")
    cli("forget", writer.id, "--yes")
    assert b"zanzibar" not in everything_kept()
    assert (names("later"), names("backoff")) == (["later"], ["retry_with_backoff"])


def test_a_private_session_s_code_and_project_are_in_no_answer(cli, history, project, configure):
    root = project("diary", {"disk.py": CHARGE, "copy.py": RETRY})
    history.session(root).user("hello").write(root / "gone.py", RETRY).title("my private notes")
    history.session().write(PATH, RETRY + CHARGE)
    cli("index")
    assert "diary" in cli("code", "dup")
    configure('private_titles = ["private"]')
    for words in ANSWERS:
        assert "diary" not in cli("code", *words) + cli("code", *words, "--json")
    assert cli.json("code", "find", "retry")["results"][0]["copies"] == 1
    for words in (("show", "gone.py"), ("show", "disk.py"), ("find", "x", "--project", "nothing")):
        outcome = cli.attempt("code", *words)
        assert outcome.status == 1
        assert "diary" not in outcome.err


def test_a_later_edit_does_not_bring_out_a_private_session_s_code(cli, history, configure, names):
    history.session().write(PATH, RETRY).title("private")
    history.session(at="2026-03-03T09:00:00Z").edit(PATH, "0.5", "1")
    cli("index")
    configure('private_titles = ["private"]')
    assert names("backoff") == []


def test_an_earlier_state_returns_when_the_last_is_hidden_or_forgotten(cli, history, configure, names):
    history.session().write(PATH, "def first():\n    pass\n")
    second = history.session().wait(days=1).write(PATH, RETRY)
    third = history.session().wait(days=2).write(PATH, CHARGE).title("private")
    configure('private_titles = ["private"]')
    cli("index")
    assert (names("first"), names("backoff"), names("charge")) == ([], ["retry_with_backoff"], [])
    configure("")
    assert names("charge") == ["charge_card"]
    for session in (third, second):
        cli("forget", session.id, "--yes")
    assert names("first") == ["first"]


def test_one_file_s_secret_is_removed_from_another_read_before_it(cli, project, find, everything_kept):
    value = f"zq{secrets.token_hex(10)}"
    mention = f'def greet():\n    """Says {value}."""\n\n\n{RETRY}'
    cli("code", "index", project("shop", {"large.py": mention, "small.py": f'DB_PASSWORD = "{value}"\n'}))
    assert value[2:].encode() not in everything_kept()
    assert "⟦SECRET:" in find("greet")[0]["doc"]
