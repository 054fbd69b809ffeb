import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sessionmcp.sources import jsonl, read_events
from sessionmcp.sources.events import Checkpoint, FileWritten, Message, SessionSeen, Skipped
from sessionmcp.sources.locate import Transcript
from tests.support.claude import History
from tests.support.events import as_stored, only, read, read_in_appends, said


def prompt_line(text, uuid="u1"):
    return json.dumps({"type": "user", "uuid": uuid, "message": {"content": text}}).encode()


def test_resuming_gives_only_what_was_appended(history):
    session = history.session().user("first")
    before = read(session.path)
    after = read(session.assistant("second").path, cursor=before[-1].cursor)
    assert said(after) == [("assistant_text", "second")]
    assert after[0] == SessionSeen(session.id, cwd="/code/shop")
    assert (before[-1].restarted, after[-1].restarted) == (True, False)


def test_a_call_waits_for_its_result_with_no_text_in_the_cursor(history):
    session = history.session().user("go").write("/code/shop/pay.py", "password = 'madeup-value'")
    *start, result = session.path.read_bytes().splitlines(keepends=True)
    session.path.write_bytes(b"".join(start))
    cursor = read(session.path)[-1].cursor
    assert not any(word in cursor for word in ("madeup", "pay.py", "shop"))
    (written,) = only(FileWritten, read(session.raw(result).path, cursor=cursor))
    assert written.content == "password = 'madeup-value'"


def test_a_torn_last_line_waits_and_a_whole_one_does_not(history):
    line = prompt_line("hello")
    session = history.session().raw(line[:-9])
    torn = read(session.path)
    assert only((Message, Skipped), torn) == []
    whole = read(session.raw(line[-9:]).path, cursor=torn[-1].cursor)
    assert said(whole) == [("user_instruction", "hello")]
    assert only((Message, Skipped), read(session.raw(b"\n").path, cursor=whole[-1].cursor)) == []


@pytest.mark.parametrize("changed", ["first", "last", "shorter"])
def test_a_rewritten_file_is_read_from_the_start(history, changed):
    session = history.session().user("first").assistant("filler " * 3000).user("last")
    cursor = read(session.path)[-1].cursor
    content = session.path.read_text()
    session.path.write_text(
        content[: content.rindex("\n", 0, -1) + 1]
        if changed == "shorter"
        else content.replace(changed, changed.upper())
    )
    again = read(session.path, cursor=cursor)
    assert again[-1].restarted
    assert said(again)[0][1].lower() == "first"


@pytest.mark.parametrize("cursor", ["", "nonsense", "[-5,0]", "[99999999,1]", "{}"])
def test_a_foreign_cursor_means_the_start(history, cursor):
    assert said(read(history.session().user("hello").path, cursor=cursor)) == [("user_instruction", "hello")]


def test_files_as_editors_save_them_read_the_same(history):
    session = history.session().user("héllo").bash("ls", "a.py").assistant("done")
    clean = read(session.path)[:-1]
    session.path.write_bytes(b"\xef\xbb\xbf" + session.path.read_bytes().replace(b"\n", b"\r\n\r\n  \n"))
    assert read(session.path)[:-1] == clean


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (rb"cut \ud83d here", "cut \ufffd here"),
        (rb"\ude00 \ud83d\ude00 \\ud83d", "\ufffd 😀 \\ud83d"),
        (b"caf\xe9", "caf\ufffd"),
    ],
)
def test_broken_text_is_replaced_and_the_message_kept(history, written, text):
    session = history.session().user("TEXT").bash("ls", "TEXT")
    session.path.write_bytes(session.path.read_bytes().replace(b"TEXT", written))
    assert said(read(session.path)) == [
        ("user_instruction", text),
        ("tool_call", "ls"),
        ("tool_result", text),
    ]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"type":"user","mess', "not JSON"),
        (b"\x00\x00\x00", "not JSON"),
        (b"[1]", "unexpected shape"),
        (b'{"type":"user","message":5}', "unexpected shape"),
        (b'{"type":"assistant"}', "unexpected shape"),
        (b'{"type":"from-the-future","message":5}', "unknown record type"),
        (b'{"type":"user","extra":' + b"[" * 200_000 + b"]" * 200_000 + b"}", "nested too deeply"),
    ],
    ids=range(7),
)
def test_a_bad_line_is_counted_and_the_rest_read(history, line, reason):
    events = read(history.session().user("before").raw(line + b"\n").user("after").path)
    assert only(Skipped, events) == [Skipped(reason)]
    assert [text for _, text in said(events)] == ["before", "after"]


def test_a_line_of_twenty_megabytes_is_ordinary(history):
    (message,) = only(Message, read(history.session().user("word " * 4_000_000 + "end").path))
    assert len(message.text) == 20_000_003


def peak_while_reading(path):
    transcript = Transcript("claude", "claude.transcript", str(path), 0, 0)
    list(read_events(transcript._replace(path=__file__), None))
    tracemalloc.start()
    try:
        kept = [event for event in read_events(transcript, None) if isinstance(event, Checkpoint | Skipped)]
        return kept, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_line_past_the_limit_is_skipped_without_being_held(history, monkeypatch):
    monkeypatch.setattr(jsonl, "LINE_LIMIT", 1 << 20)
    session = history.session().user("x" * (16 << 20))
    (skipped, checkpoint, *_), peak = peak_while_reading(session.path)
    assert skipped == Skipped("line too long")
    assert peak < 5 << 20
    assert said(read(session.user("after").path, cursor=checkpoint.cursor)) == [("user_instruction", "after")]


def test_a_long_file_is_read_in_bounded_memory_and_resumes_from_any_checkpoint(history):
    session = history.session()
    for number in range(500):
        session.assistant(f"{number} " + "x" * 50_000)
    checkpoints, peak = peak_while_reading(session.path)
    assert peak < 3 << 20
    assert [checkpoint.restarted for checkpoint in checkpoints] == [True, False, False]
    rest = only(Message, read(session.path, cursor=checkpoints[1].cursor))
    assert len(rest) == session.path.read_bytes().count(b"\n", checkpoints[1].offset)


def test_resuming_does_not_read_the_middle_of_the_file(history):
    session = history.session().user("start")
    for _ in range(30):
        session.assistant("x" * 1000)
    cursor = read(session.path)[-1].cursor
    with session.path.open("r+b") as file:
        file.seek(15_000)
        file.write(b"\n!\n" * 1000)
    events = read(session.user("new").path, cursor=cursor)
    assert only((Message, Skipped), events) == only(Message, events)[-1:]


def queue(operation, **fields):
    return lambda session: session.raw({"type": "queue-operation", "operation": operation, **fields})


def parallel_calls(session):
    calls = [f"{session.count}-{number}" for number in range(2)]
    session.assistant(
        [
            {
                "type": "tool_use",
                "id": call,
                "name": "Write",
                "input": {"file_path": "/a.py", "content": call},
            }
            for call in calls
        ]
    )
    for call in calls:
        session.user([{"type": "tool_result", "tool_use_id": call, "content": "ok"}])


STEPS = [
    lambda session: session.user("one"),
    lambda session: session.user("two 重试"),
    lambda session: session.assistant("reply"),
    lambda session: session.bash("make", "failed", error=True),
    lambda session: session.edit("/a.py", "old", "new"),
    lambda session: session.tool("mcp__sessionmcp__search_sessions", {"query": "x"}, "hits"),
    lambda session: session.tool("Bash", {"command": "sleep 9"}, None),
    lambda session: session.user("<bash-input>ls</bash-input>").user("<bash-stdout>a.py</bash-stdout>"),
    lambda session: session.title("A name"),
    lambda session: session.raw(b"broken\r\n"),
    lambda session: session.user("task", isSidechain=True, parentUuid=None),
    lambda session: session.user("more", isSidechain=True),
    lambda session: session.record("attachment", attachment={"type": "queued_command", "prompt": "one"}),
    parallel_calls,
    queue("enqueue", content="one"),
    queue("enqueue", content="two 重试"),
    queue("dequeue"),
    queue("remove"),
    queue("popAll"),
]


@settings(max_examples=250)
@given(st.lists(st.sampled_from(STEPS), min_size=1, max_size=16), st.lists(st.floats(0, 1), max_size=10))
def test_any_split_into_appends_gives_what_one_pass_gives(tmp_path_factory, steps, places):
    session = History(tmp_path_factory.mktemp("split")).session()
    for step in steps:
        step(session)
    whole = as_stored(read(session.path))
    cuts = [int(place * session.path.stat().st_size) for place in places]
    assert as_stored(read_in_appends(session.path, cuts)) == whole
