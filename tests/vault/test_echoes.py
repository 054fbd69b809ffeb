"""No answer or error repeats a secret that the caller gave as an argument."""

import inspect
import subprocess
import sys

import pytest

from sessionmcp.cli.catalog import MODULES, load_command
from sessionmcp.server.tools import TOOLS
from tests.server.test_server import ask, talk
from tests.support.fake_secrets import fake
from tests.vault.helpers import fingerprint, made_up

# No rule finds the first without its name.
KNOWN, TOKEN = fake("{hex:32}"), fake("ghp_{b62:36}")
# These take over the process or the machine, or rightly name the file that they wrote.
NOT_SWEPT = {"serve", "browse", "install", "uninstall", "backup", "creds export-key"}


@pytest.fixture
def session(cli, history):
    session = history.session().user(f"the refund job needs API_KEY={KNOWN}").bash("make refund", "done")
    session.write("/code/shop/refund.py", "def refund(order):\n    return order.total\n")
    session.subagent("a1").user("check the refund")
    cli("index")
    return session


def shows(text, secret):
    return any(secret[at : at + 8].lower() in text.lower() for at in range(len(secret) - 7))


def command_lines(secret, session):
    """Every command, with the secret as each of its arguments in turn."""
    for name in sorted(MODULES.keys() - NOT_SWEPT):
        arguments = load_command(name).arguments
        options = [
            one.names[0] for one in arguments if one.names[0][0] == "-" and "action" not in one.options
        ]
        positionals = [one.names[0] for one in arguments if one.names[0][0] != "-"]
        usual = [session.id if one == "session_id" else "refund" for one in positionals]
        yield [*name.split(), secret]
        yield [*name.split(), f"refund {secret}"]
        yield [*name.split(), f"--{secret}"]
        for option in set(options) - {"--output", "--html"}:
            yield [*name.split(), *usual, option, secret]


@pytest.mark.parametrize("secret", [KNOWN, TOKEN], ids=["known", "token"])
@pytest.mark.parametrize("form", [[], ["--json"]], ids=["text", "json"])
def test_no_command_repeats_a_secret(cli, session, secret, form):
    outcomes = {" ".join(words): cli.attempt(*words, *form) for words in command_lines(secret, session)}
    assert [line for line, (_, out, err) in outcomes.items() if shows(out + err, secret)] == []
    assert sum("⟦SECRET⟧" in out + err for _, out, err in outcomes.values()) > 50


@pytest.mark.parametrize("secret", [KNOWN, TOKEN], ids=["known", "token"])
def test_no_tool_repeats_a_secret(session, secret):
    calls = [(secret, {})]
    for tool in TOOLS:
        parameters = inspect.signature(tool).parameters.values()
        required = [one.name for one in parameters if one.default is one.empty]
        usual = {name: session.id if name == "session_id" else "refund" for name in required}
        calls.append((tool.__name__, {**usual, secret: "x"}))
        for value in (secret, f"refund {secret}", [secret]):
            calls += [(tool.__name__, {**usual, one.name: value}) for one in parameters]

    async def conversation(client):
        return [(await client.call_tool(*call)).content[0].text for call in calls]

    answers = talk(conversation, in_process=True)
    assert [call for call, answer in zip(calls, answers, strict=True) if shows(answer, secret)] == []
    assert sum("⟦SECRET⟧" in answer for answer in answers) > 50


@pytest.mark.parametrize("query", ["refund {}", "refund OR {}", "refund NOT {}", "refund ({})"])
def test_hits_for_the_other_words_stay_whole(cli, session, query):
    answer = cli("search", query.format(TOKEN))
    assert f"API_KEY=⟦SECRET:{fingerprint(cli, 'API_KEY')}⟧" in answer and not shows(answer, TOKEN)


def test_a_topic_takes_no_secret_into_an_export_or_to_the_model(cli, session):
    for words in (["export"], ["summarize", "--dry-run"]):
        assert "refund ⟦SECRET⟧" in cli(*words, "--topic", f"refund {KNOWN}")


def test_a_guess_cannot_be_fingerprinted_by_asking_for_it(session):
    answer = ask("search_sessions", query=f"DB_PASSWORD={made_up(2)}", kind="tool_error").content[0].text
    assert "“DB_PASSWORD=⟦SECRET⟧”" in answer


def test_other_words_are_repeated_as_they_were(cli, session):
    commit = fake("{hex:40}")
    assert f"“{commit} utf8mb4”" in cli("search", commit, "utf8mb4")
    cli("creds", "forget", "--fingerprint", forgotten := fingerprint(cli, "API_KEY"))
    assert f"creds fp {forgotten}" in cli.process("creds", "run", "--env", f"TOKEN={forgotten}", "true").err


def test_the_master_key_given_in_place_of_its_file(cli, session):
    key = cli("creds", "export-key", "-").strip()
    assert not shows(cli.attempt("creds", "import-key", key).err, key[-64:])


@pytest.mark.parametrize("file", ["config.toml", "vault.db", "vault-keys.json"])
def test_a_broken_file_does_not_stop_the_rules(cli, settings, session, file):
    with open(settings.path(file), "w") as broken:
        broken.write("broken " * 100)
    outcome = cli.attempt("search", f"--{TOKEN}")
    assert outcome.status == 2 and "no option --⟦SECRET⟧" in outcome.err


@pytest.mark.parametrize("query", ["refund", "refund zebra", "refund utf8mb4_bin", "zebra crossing"])
def test_an_ordinary_search_does_not_load_the_rules(cli, history, query):
    history.session().user("the refund table is utf8mb4_bin")
    cli("index")
    script = "import sys; from sessionmcp.cli import main; main(); print(*sys.modules)"
    out = subprocess.check_output([sys.executable, "-c", script, "search", query], text=True)
    assert ("table is" in out) == ("refund" in query)
    assert "sessionmcp.secrets" not in out
