import json
from hashlib import sha256

import pytest

from sessionmcp.sources.events import FileEdited, Message, SessionSeen, Shown, Skipped, Title
from tests.support.events import as_stored, line_ends, only, read, read_in_appends, said, write_lines

HEADER = {"sessionId": "s1", "projectHash": sha256(b"/code/shop").hexdigest()}


def message(id, type, content="", *calls):
    return {
        "id": id,
        "timestamp": "2026-03-02T09:00:00Z",
        "type": type,
        "content": content,
        "toolCalls": calls,
    }


def call(id, name, args, status="success", **response):
    return {
        "id": id,
        "name": name,
        "args": args,
        "status": status,
        "result": [{"functionResponse": {"response": response}}],
    }


CONTEXT = message(
    "m0", "user", "<session_context>\n- **Workspace Directories:**\n  - /code/shop\n</session_context>"
)
FAILED = call(
    "c1",
    "run_shell_command",
    {"command": "make"},
    output="Output: no rule\nExit Code: 2\nProcess Group PGID: 7",
)
EDIT = call(
    "c2", "replace", {"file_path": "/code/shop/src/a.py", "old_string": "a", "new_string": "b"}, output="Done"
)
READ = call("c3", "read_file", {"file_path": ".env"}, output="A=1")
OURS = {
    **call("c4", "get_credential", {}, output="value"),
    "displayName": "get_credential (sessionmcp MCP Server)",
}
CHAT = [
    HEADER,
    {"$set": {"messages": [CONTEXT]}},
    message("m1", "user", [{"text": "fix it"}]),
    message("m2", "gemini", [{"text": "hm", "thought": True}, {"text": "Trying"}]),
    message("m2", "gemini", "Trying", {**FAILED, "status": "executing", "result": None}),
    message("m2", "gemini", "Trying", FAILED, EDIT, READ, OURS),
    message("m3", "user", FAILED["result"]),
    message("m4", "user", "wrong turn"),
    {"$rewindTo": "m4"},
    {
        "$set": {
            "messages": [
                message("m5", "user", "<state_snapshot>Fixed</state_snapshot>"),
                message("m6", "user", "fix it"),
            ]
        }
    },
    message("m7", "user", "right turn"),
    {"$set": {"summary": "Fix the build"}},
]


@pytest.fixture
def chats(home):
    folder = home / "tmp/shop/chats"
    folder.mkdir(parents=True)
    return folder


def test_a_chat_gives_each_message_once(chats):
    events = read(write_lines(chats / "session-a.jsonl", CHAT), "gemini")
    assert events[0] == SessionSeen("s1", cwd="/code/shop")
    assert said(events) == [
        ("user_instruction", "fix it"),
        ("assistant_text", "Trying"),
        ("tool_call", "make"),
        ("tool_error", "Exit code 2\nno rule"),
        ("tool_call", "/code/shop/src/a.py\nb\n--- was ---\na"),
        ("tool_result", ""),
        ("tool_call", "/code/shop/.env"),
        ("user_instruction", "wrong turn"),
        ("compact_summary", "Fixed"),
        ("user_instruction", "right turn"),
    ]
    assert [event.text for event in only((Shown, Title), events)] == ["A=1", "Fix the build"]
    assert len(only(FileEdited, events)) == 1
    assert [each.text for each in only(Message, events) if each.follows == "m4"] == [
        "wrong turn",
        "right turn",
    ]


def test_reading_line_by_line_gives_the_same(chats):
    path = write_lines(chats / "session-a.jsonl", CHAT)
    assert as_stored(read_in_appends(path, line_ends(path), "gemini")) == as_stored(read(path, "gemini"))


def test_a_revised_message_is_not_lost(chats):
    path = write_lines(
        chats / "session-a.jsonl", [HEADER, message("m", "gemini", "Par"), message("m", "gemini", "Part")]
    )
    assert [event.text for _, event in as_stored(read(path, "gemini"))] == ["Par", "Part"]


def test_an_old_document_finds_its_folder_by_the_hash(chats):
    messages = [
        message("m1", "user", "fix it"),
        {"id": "bad", "content": 5},
        message("m2", "gemini", "", EDIT),
    ]
    (chats / "session-a.json").write_text(json.dumps({**HEADER, "messages": messages}, indent=2))
    events = read(chats / "session-a.json", "gemini")
    assert events[0] == SessionSeen("s1", cwd="/code/shop")
    assert [kind for kind, _ in said(events)] == ["user_instruction", "tool_call", "tool_result"]
    assert only(Skipped, events) == [Skipped("unexpected shape")]


def test_a_subagent_is_filed_under_its_session(chats):
    (chats.parent / ".project_root").write_text("/code/blog\n")
    path = write_lines(chats / "s0/s1.jsonl", [HEADER, message("m1", "user", "look")])
    assert read(path, "gemini")[0] == SessionSeen("s0", "s1", "/code/blog")
