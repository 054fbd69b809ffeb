import os
import subprocess

import pytest

from sessionmcp.cli.catalog import MODULES
from tests.support.cli import COMMAND


@pytest.mark.parametrize("name", MODULES)
def test_every_command_is_listed_and_has_help(cli, name):
    assert f"  {name} " in cli("--help")
    assert f"usage: sessionmcp {name}" in cli(*name.split(), "--help")
    assert cli("help", *name.split()) == cli(*name.split(), "--help")


def test_a_mistyped_command_gets_a_suggestion(cli):
    outcome = cli.attempt("serch", "x")
    assert (outcome.status, "`sessionmcp search`" in outcome.err) == (2, True)


def test_options_stand_anywhere_until_a_double_dash(history, cli):
    history.session().user("run it with --json and --limit")
    cli("index")
    assert (
        cli.json("search", "run", "--limit", "1", "it", "--", "--json", "--")["query"] == "run it --json --"
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("search", "needs WORDS"),
        ("search x --limit", "--limit needs a value"),
        ("search x --project --json", "--project needs a value"),
        ("search x --limit=many", "whole number"),
        ("search x --kind chat", "one of title, user_instruction"),
        ("search x --json=yes", "takes no value"),
        ("search --frozen-lockfile", "put `--` before"),
        ("session a b", "too many words"),
        ("creds run -- true", "needs --env"),
    ],
)
def test_a_mistake_in_the_arguments_names_the_cause(cli, words, cause):
    outcome = cli.attempt(*words.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err


def test_the_c_locale_changes_nothing(history, cli):
    history.session("/code/我的 项目").user("数据库迁移")
    hostile = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert cli.process("index", env=hostile).status == 0
    assert "数据库迁移" in cli.process("search", "迁移", "--project", "项目", env=hostile).out


def test_a_closed_pipe_is_no_error(history, cli):
    history.session().user("hello")
    cli("index")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "sessions"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("closing", [">&-", "2>&-", "<&-", "<&- >&- 2>&-"])
@pytest.mark.parametrize(("words", "status"), [("index", 0), ("stats", 0), ("session nothing", 1)])
def test_a_closed_stream_is_no_error(history, cli, closing, words, status):
    history.session().user("hello")
    cli("index")
    done = subprocess.run(["sh", "-c", f'"$@" {words} {closing}', "sh", *COMMAND], capture_output=True)
    assert done.returncode == status
    assert b"Traceback" not in done.stderr and b"No session" not in done.stdout


def test_config_as_windows_saves_it(configure):
    settings = configure('\ufeff\r\n# note\r\nPrivate_Titles = "diary"\r\n\r\nhide_personal = false\r\n')
    assert (settings.private_titles, settings.hide_personal) == (("diary",), False)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"private_title = []", "unknown setting 'private_title'"),
        (b'hide_personal = "no"', "true or false"),
        (b'exclude_projects = [""]', "non-empty strings"),
        (b"oops", "line 1"),
        ("semantic = true".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_config_names_the_cause(cli, settings, content, cause):
    settings.create_home()
    with open(settings.path("config.toml"), "wb") as file:
        file.write(content + b"\n")
    outcome = cli.attempt("index")
    assert outcome.status == 1
    assert "config.toml" in outcome.err and cause in outcome.err
