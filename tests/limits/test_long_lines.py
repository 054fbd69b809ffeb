"""One enormous line costs bounded memory and time, and takes nothing else with it."""

import base64
import json
import random

import pytest

from sessionmcp.ingest.transcripts.batches import LONGEST_TALK, LONGEST_TOOL_TEXT
from sessionmcp.sources.jsonl import LINE_LIMIT
from tests.support.archive import holds
from tests.support.fake_secrets import fake

SIZE = 20_000_000
TOKEN = fake("ghp_{b62:36}")


def filled(unit, size=SIZE):
    return unit * (size // len(unit.encode()))


def prose():
    return filled("the build went on and on\n")


def noise():
    return base64.b64encode(random.Random(1).randbytes(SIZE * 3 // 4)).decode()


def chinese_prompt(session):
    letters = "".join(random.Random(1).choices([chr(code) for code in range(0x4E00, 0x6000)], k=300_000))
    record = {**session.fields, "type": "user", "message": {"content": filled(letters)}}
    session.raw(json.dumps(record, ensure_ascii=False).encode() + b"\n")


LINES = {
    "prompt": lambda session: session.user(prose()),
    "coloured output": lambda session: session.bash("make", f"\x1b[32m🎉\x1b[0m\r\n{prose()}"),
    "write": lambda session: session.write("/code/shop/a.py", filled("def f(x):\n    return x\n")),
    "read": lambda session: session.read("/code/shop/a.txt", filled("some line\n", SIZE // 2)),
    "image": lambda session: session.user([{"type": "image", "source": {"data": noise()}}]),
    "title": lambda session: session.title(prose()),
    "snapshot": lambda session: session.raw({"type": "file-history-snapshot", "snapshot": prose()}),
    "one word": lambda session: session.bash("cat a", filled("a")),
    "base64": lambda session: session.user(noise()),
    "chinese": chinese_prompt,
    "a token on every line": lambda session: session.bash("cat log", filled(f"{TOKEN} {'was sent ' * 20}\n")),
}


def talk(cli, session):
    texts = [message["text"] for message in cli.json("session", session.id, "--full")["messages"]]
    return texts[0], texts[-1]


@pytest.mark.parametrize("name", LINES)
def test_a_20_mb_line_is_ordinary(history, capped, cli, name):
    session = history.session().user("before")
    LINES[name](session)
    session.user("after")
    capped("index")
    assert talk(cli, session) == ("before", "after")
    assert not cli.json("stats")["skipped_lines"]
    assert len(cli("session", session.id)) < 40_000


@pytest.mark.parametrize("limit", [LONGEST_TALK, LONGEST_TOOL_TEXT])
def test_both_ends_of_a_long_text_are_kept_and_its_middle_is_scanned(history, cli, limit):
    half = filled("and so on\n", 2_000_000)
    text = f"opening\n{half}GITHUB_TOKEN={TOKEN}\n{half}closing"
    session = history.session()
    session.user(text) if limit == LONGEST_TALK else session.bash("make", text)
    cli("index")
    head, _, rest = talk(cli, session)[1].partition("\n[… ")
    count, _, tail = rest.partition(" characters cut …]\n")
    assert text.startswith(head)
    assert text.endswith(tail)
    assert 0.99 * limit < len(head + tail) < 1.01 * limit
    assert len(head + tail) + int(count.replace(",", "")) == len(text)
    assert cli.json("creds", "get", "GITHUB_TOKEN")["candidates"][0]["value"] == TOKEN


@pytest.mark.parametrize("separator", ["\n", ";"])
def test_no_cut_of_a_long_text_leaves_part_of_a_secret(history, cli, settings, separator):
    # Tokens lie across every place where the text is cut.
    tokens, text = filled(TOKEN + separator, 400), "." * 600_000
    for cut in (66_666, 200_000, 400_000, 566_666):
        text = f"{text[: cut - 200]}{separator}{tokens}{text[cut - 199 + len(tokens) :]}"
    history.session().bash("cat", text)
    cli("index")
    assert not holds(settings, TOKEN[4:12].lower())
    assert not holds(settings, TOKEN[-8:].lower())


def side_file(session, calls, tool="Bash"):
    """The file that holds the output of each of so many new calls."""
    stub = "<persisted-output>\nFull output saved to: /x/tool-results/a.txt\n"
    for _ in range(calls):
        session.tool(tool, {"command": "make"} if tool == "Bash" else {"file_path": "/x/log"}, stub)
    folder = session.path.with_suffix("") / "tool-results"
    folder.mkdir(parents=True)
    return folder / "a.txt"


@pytest.mark.parametrize(("tool", "messages"), [("Bash", 80), ("Read", 40), ("AskUserQuestion", 80)])
def test_many_large_side_files_are_not_held_at_once(history, capped, tool, messages):
    side_file(history.session(), 40, tool).write_text(filled("the build went on\n", 7_000_000))
    assert capped("index", megabytes=150)["messages_added"] == messages


def test_many_large_pastes_are_not_held_at_once(history, capped):
    for number in range(40):
        history.log_prompt(f"{number} [Pasted text #1]", pastedContents={"1": {"contentHash": "abc"}})
    (history.root / "paste-cache").mkdir()
    (history.root / "paste-cache/abc.txt").write_text(filled("the build went on\n", 7_000_000))
    assert capped("index", megabytes=150)["messages_added"] == 40


def test_a_huge_side_file_gives_its_ends(history, capped, cli):
    session = history.session()
    with side_file(session, calls=1).open("wb") as file:
        file.write(b"opening\n")
        file.seek(5 << 30)
        file.write(b"\nclosing\n")
    capped("index", seconds=10)
    assert talk(cli, session)[1].split() == ["opening", "[...]", "closing"]


@pytest.mark.parametrize(
    ("reason", "line"),
    [
        ("line too long", lambda: b'{"type":"user","message":{"content":"' + b"a" * LINE_LIMIT + b'"}}'),
        ("nested too deeply", lambda: b'{"type":"user","a":' + b"[" * 10**6 + b"]" * 10**6 + b"}"),
        ("nested too deeply", lambda: b'{"a":' * 10**6),
        ("not JSON", lambda: b"\0\xff" * (SIZE // 2)),
    ],
)
def test_a_line_past_a_limit_is_skipped_and_counted(history, capped, cli, reason, line):
    session = history.session().user("before").raw(line()).raw(b"\n").user("after")
    capped("index", seconds=10)
    assert talk(cli, session) == ("before", "after")
    assert cli.json("stats")["skipped_lines"] == {reason: 1}
