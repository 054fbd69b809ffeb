"""A keyring that has been locked since before the first run."""

import pytest

from tests.install.test_hooks import fire
from tests.support.client_machine import wait_for_writers
from tests.support.fake_secrets import fake
from tests.support.keyring import secret_service
from tests.vault.helpers import fingerprint, values

# No rule finds them without a cue.
ONE, TWO = fake("{hex:30}", 1), fake("{hex:30}", 2)


@pytest.fixture
def keyring(home, monkeypatch):
    with secret_service(home, monkeypatch) as service:
        service.lock()
        yield service


def test_installing_without_an_index_makes_the_key_while_the_user_is_there(cli, history, keyring):
    assert "unlocked once" in cli("install", "--no-index")
    keyring.unlock()
    assert "unlocked once" not in cli("install", "--no-index")
    keyring.lock()
    session = history.session().user(f"API_KEY={ONE}")
    cli("index")
    session.path.unlink()
    keyring.unlock()
    assert values(cli, "API_KEY") == [ONE]


def test_the_user_is_warned_before_any_value_waits_and_the_next_hook_ends_it(cli, settings, history, keyring):
    history.session().user("hello")
    assert "is lost" in cli("index") and cli.attempt("doctor").out.count("unlocked once") == 1
    assert "30 days" in fire("SessionStart", source="startup")["systemMessage"]
    wait_for_writers(settings.home)
    keyring.unlock()
    fire("Stop")
    wait_for_writers(settings.home)
    assert len(keyring.items()) == 1 and cli.json("index")["notices"] == []


def test_a_password_that_only_its_context_gave_away_is_stored_at_the_unlock(cli, history, keyring):
    session = history.session().assistant("What is the database password?").user(ONE)
    cli("index")
    name = cli.json("creds", "list")["credentials"][0]["name"]
    keyring.unlock()
    cli("index")
    session.path.unlink()
    assert values(cli, name) == [ONE]


def test_a_value_is_saved_from_a_transcript_that_holds_it_with_no_cue(cli, history, keyring):
    named = history.session().user(f"API_KEY={ONE}")
    history.session().bash("./show", f"{ONE} ok")
    cli("index")
    named.path.unlink()
    keyring.unlock()
    assert values(cli, "API_KEY") == [ONE]


def test_a_lost_value_is_said_to_be_lost_and_is_still_to_be_rotated(cli, history, keyring):
    gone = history.session().user(f"API_KEY={ONE}")
    cli("index")
    lost = fingerprint(cli, "API_KEY")
    history.session().user(f"API_KEY={TWO}")
    gone.path.unlink()
    keyring.unlock()
    cli("index")
    assert values(cli, "API_KEY") == [TWO, "••••••••"]
    assert "value is lost" in cli("creds", "get", "API_KEY") and "value is lost" in cli("creds", "fp", lost)
    assert "is lost" in cli.process("creds", "run", "--env", f"KEY={lost}", "true").err
    assert lost in cli("creds", "audit") and cli.json("index")["notices"] == []
    history.session().user(f"API_KEY={ONE}")
    cli("index")
    assert values(cli, lost) == [ONE]
