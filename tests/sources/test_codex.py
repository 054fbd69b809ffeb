import json

import pytest

from sessionmcp.sources.events import CHOSEN_TITLE, FileWritten, Message, SessionSeen, Skipped, Title
from sessionmcp.text.zstd import zstd
from tests.support.events import as_stored, line_ends, only, read, read_in_appends, said, write_lines


def line(kind, /, **payload):
    return {"timestamp": "2026-03-02T09:00:00Z", "type": kind, "payload": payload}


def meta(id, **fields):
    return line("session_meta", id=id, cwd="/code/shop", git={"branch": "main"}, **fields)


def speech(role, *texts):
    return line("response_item", type="message", role=role, content=[{"text": text} for text in texts])


def prompt(text):
    return [speech("user", text), line("event_msg", type="user_message", message=text)]


def call(name, arguments, output, **fields):
    return [
        line(
            "response_item",
            type="function_call",
            name=name,
            arguments=json.dumps(arguments),
            call_id="c",
            **fields,
        ),
        line("response_item", type="function_call_output", call_id="c", output=output),
    ]


PATCH = {"input": "*** Begin Patch\n*** Add File: a.py\n+one\n*** Add File: b.py\n+two\n*** End Patch"}
WORK = [
    speech("developer", "rules"),
    speech("user", "# AGENTS.md instructions", "<environment_context></environment_context>"),
    *prompt("fix it"),
    *call(
        "exec_command",
        {"cmd": "make"},
        "Chunk ID: 1\nWall time: 0 seconds\nProcess exited with code 2\nOutput:\nno rule",
    ),
    *call("shell", {"command": ["zsh", "-lc", "ls"]}, '{"output":"a.py","metadata":{"exit_code":0}}'),
    *call("shell", {"command": ["rm", "a b"]}, "exec command rejected by user"),
    *call("apply_patch", PATCH, "apply_patch verification failed: no"),
    *call("apply_patch", PATCH, "Success. Updated the following files:\nA a.py"),
    *call("search_sessions", {"query": "x"}, "hits", namespace="mcp__sessionmcp__"),
    line("event_msg", type="agent_message", message="done"),
    speech("assistant", "done"),
    line("compacted", message="We fixed it", replacement_history=[speech("user", "fix it")["payload"]]),
    *prompt("fix it"),
    *prompt("fix it"),
]


def script(code, *items, output="Script completed\nWall time 0.1 seconds\nOutput:\n{}"):
    return [
        line("response_item", type="custom_tool_call", name="exec", input=code, call_id="s"),
        *[line("event_msg", type="item_completed", item={"id": "exec-1", **item}) for item in items],
        line("response_item", type="custom_tool_call_output", call_id="s", output=[{"text": output}]),
    ]


CHANGES = {
    "/a.py": {"type": "add", "content": "one\n"},
    "/b.py": {"type": "update", "unified_diff": "@@ -1 +1 @@\n-a\n+b\n"},
}
SCRIPTS = [
    *script(
        "await tools.exec_command({cmd: 'make'}); await tools.apply_patch(patch)",
        {
            "type": "CommandExecution",
            "command": ["bash", "-lc", "make"],
            "exit_code": 2,
            "aggregated_output": "no",
        },
        {"type": "FileChange", "changes": CHANGES, "status": "completed"},
        {
            "type": "McpToolCall",
            "server": "sessionmcp",
            "tool": "x",
            "result": {"content": [{"text": "value"}]},
        },
    ),
    *script("text(await tools.mcp__sessionmcp__get_credential({}))"),
    *script("text(await tools.exec_command({cmd: 'sessionmcp creds get KEY'}))"),
    *script("tools.missing()", output="Script failed\nWall time 0 seconds\nOutput:\nTypeError"),
]


@pytest.fixture
def rollout(home):
    return lambda *records: write_lines(home / "rollout-2026-a.jsonl", records)


def test_a_rollout_gives_each_message_once(rollout):
    events = read(rollout(meta("s1"), *WORK), "codex.rollout")
    patch = [("tool_call", "/code/shop/a.py\none\n"), ("tool_call", "/code/shop/b.py\ntwo\n")]
    assert events[0] == SessionSeen("s1", None, "/code/shop", "main")
    assert said(events) == [
        ("user_instruction", "fix it"),
        ("tool_call", "make"),
        ("tool_error", "Exit code 2\nno rule"),
        ("tool_call", "ls"),
        ("tool_result", "a.py"),
        ("tool_call", "rm 'a b'"),
        *patch,
        ("tool_error", "apply_patch verification failed: no"),
        *patch,
        *[("tool_result", "")] * 2,
        ("assistant_text", "done"),
        ("compact_summary", "We fixed it"),
        *[("user_instruction", "fix it")] * 2,
    ]
    assert [file.content for file in only(FileWritten, events)] == ["one\n", "two\n"]
    assert len({message.key for message in only(Message, events)}) == len(said(events))


def test_what_a_script_ran_stands_in_for_the_script(rollout):
    assert said(read(rollout(meta("s1"), *SCRIPTS), "codex.rollout")) == [
        ("tool_call", "make"),
        ("tool_error", "Exit code 2\nno"),
        ("tool_call", "/a.py\none\n"),
        ("tool_call", "/b.py\nb\n\n--- was ---\na\n"),
        *[("tool_result", "")] * 2,
        ("tool_call", "tools.missing()"),
        ("tool_error", "TypeError"),
    ]


def test_reading_line_by_line_gives_the_same(rollout):
    path = rollout(meta("s1"), *WORK, *SCRIPTS)
    assert as_stored(read_in_appends(path, line_ends(path), "codex.rollout")) == as_stored(
        read(path, "codex.rollout")
    )


def test_keys_are_shared_with_a_fork_and_with_no_other_session(rollout):
    def keys(*records):
        return {message.key for message in only(Message, read(rollout(*records), "codex.rollout"))}

    original = keys(meta("s1"), *WORK)
    assert original < keys(meta("s2", forked_from_id="s1"), meta("s1"), *WORK, *prompt("more"))
    assert original.isdisjoint(keys(meta("s3"), *WORK))


def test_a_spawned_thread_is_a_subagent(rollout):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "s1"}}}
    opening = read(rollout(meta("s2", source=source), *prompt("look")), "codex.rollout")[0]
    assert (opening.id, opening.subagent) == ("s1", "s2")


def test_a_rollback_rewinds(rollout):
    back = line("event_msg", type="thread_rolled_back", num_turns=1)
    one, two, three = only(
        Message, read(rollout(meta("s1"), *prompt("1"), *prompt("2"), back, *prompt("3")), "codex.rollout")
    )
    assert one.follows != two.follows == three.follows


def test_paginated_and_unwrapped_formats(rollout):
    item = line(
        "event_msg", type="item_completed", item={"type": "UserMessage", "content": [{"text": "<b>hi</b>"}]}
    )
    assert said(read(rollout(meta("s1"), speech("user", "<b>hi</b>"), item), "codex.rollout")) == [
        ("user_instruction", "<b>hi</b>")
    ]
    context = speech("user", "<environment_context><cwd>/old</cwd></environment_context>")
    bare = [{"id": "s0"}, {"record_type": "state"}, context["payload"], speech("user", "hi")["payload"]]
    events = read(rollout(*bare), "codex.rollout")
    assert (events[0], said(events), only(Skipped, events)) == (
        SessionSeen("s0", cwd="/old"),
        [("user_instruction", "hi")],
        [],
    )


def test_a_compressed_rollout_reads_as_the_plain_one(rollout):
    plain = rollout(meta("s1"), *WORK)
    packed = plain.with_suffix(".jsonl.zst")
    packed.write_bytes(zstd.compress(plain.read_bytes()))
    events = read(packed, "codex.rollout")
    assert events[:-1] == read(plain, "codex.rollout")[:-1]
    assert said(read(packed, "codex.rollout", events[-1].cursor)) == []
    packed.write_bytes(packed.read_bytes()[:-20])
    with pytest.raises(OSError, match="Zstandard"):
        read(packed, "codex.rollout")


def test_names_come_from_the_session_index(home):
    index = write_lines(home / "session_index.jsonl", [{"id": "s1", "thread_name": "Webhooks"}])
    assert read(index, "codex.titles")[:-1] == [
        SessionSeen("s1", title_only=True),
        Title("Webhooks", CHOSEN_TITLE),
    ]
