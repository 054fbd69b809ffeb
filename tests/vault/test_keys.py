import os
import shutil
from pathlib import Path

import pytest

from sessionmcp.config import load_settings
from sessionmcp.ingest.vault.merging import merge_vault
from sessionmcp.ingest.vault.rescrub import rescrub
from sessionmcp.ingest.vault.sightings import open_gate
from sessionmcp.ops.vault.credentials import vault_status
from sessionmcp.secrets import master_key
from sessionmcp.store.database import writing
from sessionmcp.store.vault import VAULT
from tests.support.keyring import secret_service
from tests.vault.helpers import fingerprint, is_stored, listed, made_up, stored, values

ONE, TWO = made_up(1), made_up(2)

KILLING_BACKEND = """import os
from keyring.backends import SecretService

class Keyring(SecretService.Keyring):
    def set_password(self, *arguments):
        if os.environ["KILL"] == "after":
            super().set_password(*arguments)
        os.kill(os.getppid(), 9)
"""


@pytest.fixture
def keyring(home, monkeypatch):
    with secret_service(home, monkeypatch) as service:
        yield service


@pytest.fixture
def session(history):
    return history.session().user(f"the refund job needs API_KEY={ONE}")


def has_key_file(settings):
    return os.path.exists(settings.path("master.key"))


def test_without_a_keyring_the_key_is_a_private_file_and_stats_says_so(cli, settings, session):
    cli("index")
    assert values(cli, "API_KEY") == [ONE]
    assert {path.stat().st_mode & 0o777 for path in Path(settings.home).iterdir()} == {0o600}
    assert settings.path("master.key") in cli("stats")


def test_with_a_keyring_the_key_is_only_there(cli, settings, session, keyring):
    cli("index")
    (item,) = keyring.items()
    assert values(cli, "API_KEY") == [ONE]
    assert item[-40:] not in stored(settings) and not has_key_file(settings)
    assert vault_status(settings).key_place == "keyring"
    master_key.discard_master_key(settings)
    assert keyring.items() == []


def test_a_keyring_on_the_default_bus_is_used(cli, settings, session, keyring, monkeypatch):
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS")
    monkeypatch.setenv("XDG_RUNTIME_DIR", os.path.dirname(keyring.address.partition("=")[2]))
    cli("index")
    assert len(keyring.items()) == 1 and not has_key_file(settings)


@pytest.mark.parametrize("trouble", ["lock", "freeze", "headless"])
def test_an_unavailable_keyring_stops_nothing_but_reading_a_value(
    cli, settings, session, keyring, monkeypatch, trouble
):
    cli("index")
    key = keyring.items()
    with monkeypatch.context() as patch:
        patch.setattr(master_key, "UNATTENDED_SECONDS", 2)
        patch.delenv("DBUS_SESSION_BUS_ADDRESS") if trouble == "headless" else getattr(keyring, trouble)()
        session.user(f"and invoices need MAIL_TOKEN={TWO}")
        cli("index")
        session.path.unlink()
        assert cli.json("search", "invoices")["hits"]
        assert values(cli, "MAIL_TOKEN", "--masked") == ["••••••••"]
        refused = cli.attempt("creds", "get", "MAIL_TOKEN")
        assert refused.status == 1 and "Unlock it" in refused.err
        assert "keyring" in cli.json("verify-redaction")["key_problem"]
    keyring.unlock()
    assert values(cli, "MAIL_TOKEN") == [TWO]
    assert keyring.items() == key and not has_key_file(settings)


@pytest.mark.parametrize("trouble", ["lock", "freeze"])
def test_a_first_run_without_an_unlock_stores_its_values_later(
    cli, settings, history, session, shop, keyring, monkeypatch, trouble
):
    history.session(shop).user("hello")
    (shop / ".env").write_text(f"MAIL_TOKEN={TWO}")
    getattr(keyring, trouble)()
    with monkeypatch.context() as patch:
        patch.setattr(master_key, "UNATTENDED_SECONDS", 1)
        cli("index")
        patch.delenv("DBUS_SESSION_BUS_ADDRESS")
        cli("index")
        assert "no key yet" in cli.attempt("creds", "get", "API_KEY").err
    assert cli.json("search", "refund")["hits"] and list(listed(cli)) == ["API_KEY", "MAIL_TOKEN"]
    assert (vault_status(settings).key_place, vault_status(settings).waiting) == ("locked", 2)
    assert not is_stored(settings, ONE) and not has_key_file(settings)
    keyring.unlock()
    cli("index")
    session.path.unlink()
    assert values(cli, "API_KEY") + values(cli, "MAIL_TOKEN") == [ONE, TWO]
    assert len(keyring.items()) == 1 and not has_key_file(settings)


def test_a_transcript_out_of_reach_at_the_first_unlock_gives_its_values_on_returning(
    cli, session, keyring, home
):
    keyring.lock()
    cli("index")
    away = session.path.rename(home / "away")
    keyring.unlock()
    cli("index")
    away.rename(session.path)
    cli("index")
    assert values(cli, "API_KEY") == [ONE]


def test_a_user_can_give_up_on_a_keyring_that_never_opens(cli, settings, session, keyring):
    keyring.lock()
    assert "import-key --key-file" in cli("index")
    cli("creds", "import-key", "--key-file")
    assert cli.json("index")["notices"] == []
    assert values(cli, "API_KEY") == [ONE] and has_key_file(settings)
    assert "has a key already" in cli.attempt("creds", "import-key", "--key-file").err


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_kill_while_the_key_is_made_leaves_one_key(cli, settings, session, keyring, home, moment):
    (home / "killing.py").write_text(KILLING_BACKEND)
    killing = {"PYTHONPATH": str(home), "PYTHON_KEYRING_BACKEND": "killing.Keyring", "KILL": moment}
    assert cli.process("index", env={**os.environ, **killing}).status == -9
    left = keyring.items()
    assert len(left) == (moment == "after")
    assert cli.process("index", env={**os.environ, "DBUS_SESSION_BUS_ADDRESS": ""}).status == 0
    assert values(cli, "API_KEY") == [ONE]
    assert len({*left, *keyring.items()}) == 1 and not has_key_file(settings)


def test_a_key_lost_from_the_keyring_is_never_replaced_and_can_be_put_back(cli, session, keyring):
    cli("index")
    cli("creds", "export-key", "saved.key")
    keyring.clear()
    session.user(f"MAIL_TOKEN={TWO}")
    cli("index")
    assert "import-key" in cli.attempt("creds", "get", "API_KEY").err and keyring.items() == []
    cli("creds", "import-key", "saved.key")
    assert values(cli, "API_KEY") + values(cli, "MAIL_TOKEN") == [ONE, TWO]


def test_a_key_file_can_be_moved_into_a_keyring(cli, settings, session, home, monkeypatch):
    cli("index")
    with secret_service(home, monkeypatch) as keyring:
        assert values(cli, "API_KEY") == [ONE]
        cli("creds", "import-key", settings.path("master.key"))
        assert len(keyring.items()) == 1 and not has_key_file(settings)
        assert values(cli, "API_KEY") == [ONE]


def test_the_vault_and_an_exported_key_are_enough_for_a_new_machine(
    cli, settings, session, home, monkeypatch
):
    cli("index")
    before = fingerprint(cli, "API_KEY")
    cli("creds", "export-key", "saved.key")
    saved = home / "saved.key"
    assert saved.stat().st_mode & 0o777 == 0o600
    assert cli.attempt("creds", "export-key", "saved.key").status == 1
    saved.write_bytes(b"\xef\xbb\xbf\r\n" + saved.read_bytes().upper().replace(b"\n", b"\r\n"))
    (home / "new").mkdir()
    shutil.copy(settings.path("vault.db"), home / "new")
    monkeypatch.setenv("SESSIONMCP_HOME", str(home / "new"))
    assert "import-key" in cli.attempt("index").err
    cli("creds", "import-key", saved)
    cli("index")
    assert (values(cli, "API_KEY"), fingerprint(cli, "API_KEY")) == ([ONE], before)


def test_the_documented_move_to_a_new_machine(cli, session, home, monkeypatch):
    cli("index")
    cli("creds", "export-key", "sessionmcp.key")
    cli("backup", "history.tar")
    monkeypatch.setenv("SESSIONMCP_HOME", str(home / "new"))
    cli("restore", "history.tar", "--yes")
    assert "import-key" in cli.attempt("creds", "get", "API_KEY").err
    cli("creds", "import-key", "sessionmcp.key")
    assert values(cli, "API_KEY") == [ONE]


def test_a_deleted_keys_file_is_rebuilt(cli, settings, session):
    cli("index")
    before = master_key.read_keys(settings)
    os.remove(settings.path("vault-keys.json"))
    session.user("more")
    cli("index")
    assert master_key.read_keys(settings) == before


@pytest.mark.parametrize("text", ["not a key", master_key.key_as_text(bytes(range(32)))])
def test_a_wrong_key_changes_nothing(cli, session, home, text):
    cli("index")
    (home / "wrong.key").write_text(text)
    assert cli.attempt("creds", "import-key", "wrong.key").status == 1
    assert values(cli, "API_KEY") == [ONE]


def test_a_value_moved_to_another_row_does_not_decrypt(cli, settings, session):
    session.user(f"MAIL_TOKEN={TWO}")
    cli("index")
    rows = (fingerprint(cli, "MAIL_TOKEN"), fingerprint(cli, "API_KEY"))
    with writing(settings, VAULT) as db:
        db.execute(
            "UPDATE entries SET sealed = (SELECT sealed FROM entries WHERE fingerprint = ?) "
            "WHERE fingerprint = ?",
            rows,
        )
    assert "damaged or altered" in cli.attempt("creds", "get", "API_KEY").err


def test_merging_brings_another_machines_values_and_its_markers(
    cli, settings, history, session, home, monkeypatch
):
    unwanted = history.session().user(f"MAIL_TOKEN={TWO}")
    cli("index")
    theirs, key = fingerprint(cli, "API_KEY"), cli("creds", "export-key", "-")
    shutil.rmtree(history.root)
    history.session().user(f"someone pasted {ONE}")
    monkeypatch.setenv("SESSIONMCP_HOME", str(home / "ours"))
    cli("index")
    ours = load_settings()
    gate = open_gate(ours)
    added = [merge_vault(ours, gate, settings.home, key, lambda id, _: id != unwanted.id) for _ in range(2)]
    rescrub(ours, gate)
    assert added == [1, 0] and list(listed(cli)) == ["API_KEY"]
    assert values(cli, theirs) == [ONE] and fingerprint(cli, "API_KEY") != theirs
    assert not is_stored(ours, ONE)
