"""`backup` and `restore`, and bad files given to `restore` and `import`."""

import json
import os
import shutil
import zipfile
from pathlib import Path

import apsw
import pytest

from tests.support.stores import (
    assert_in_agreement,
    at_machine,
    credentials,
    everything,
    files_holding,
    full_session,
    session_ids,
    token,
)


@pytest.fixture
def session(history):
    return full_session(history, "quokka")


@pytest.fixture
def backup(cli, session, home):
    cli("index")
    cli("backup", "saved.zip")
    return home / "saved.zip"


def members(path):
    with zipfile.ZipFile(path) as file:
        return {name: file.read(name) for name in file.namelist()}


def rewrite(path, files):
    with zipfile.ZipFile(path, "w") as file:
        for name, data in files.items():
            file.writestr(name, data)


def test_it_is_one_private_file_with_no_key_and_no_secret(settings, backup, home):
    files = members(backup)
    assert set(files) == {"manifest.json", "index.db", "vault.db", "code.db", "vault-keys.json"}
    assert json.loads(files["manifest.json"])["formats"] == {"index.db": 1, "vault.db": 1, "code.db": 2}
    master_key = Path(settings.path("master.key")).read_bytes().strip().partition(b":")[2]
    assert not any(master_key in data or token("quokka").encode() in data for data in files.values())
    assert backup.stat().st_mode & 0o777 == 0o600
    assert sorted(os.listdir(home)) == [".claude", ".local", "saved.zip"]


def test_a_new_machine_gets_everything_back(cli, configure, session, tmp_path):
    settings = configure('private_titles = ["diary"]')
    cli("index")
    session.user("A turn that no hook has seen")
    path = cli.json("backup", tmp_path, "--machine", "old laptop")["path"]
    cli("creds", "export-key", tmp_path / "key")
    with at_machine(tmp_path / "new") as (_, restored):
        assert "import-key" in cli("restore", path)
        cli("index")
        assert everything(restored) == everything(settings)
        assert cli.json("search", "hook")["hits"][0]["session_id"] == session.id
        assert "diary" in Path(restored.path("config.toml")).read_text()
        cli("creds", "import-key", tmp_path / "key")
        assert token("quokka") in cli("creds", "get", "QUOKKA_TOKEN")
        assert_in_agreement(restored)


def test_what_was_there_is_set_aside_and_can_be_added_again(cli, settings, history, session, backup):
    later = full_session(history, "walnut")
    cli("index")
    shutil.rmtree(history.root)
    before = everything(settings)
    assert cli.process("restore", backup).status == 2
    result = cli.json("restore", backup, "--yes")
    assert (session_ids(settings), result["needs_key"]) == ({session.id}, False)
    assert result["set_aside"] in cli("forget", session.id, "--dry-run")
    cli("import", result["set_aside"], "--credentials")
    assert everything(settings) == before
    assert token("walnut") in cli("creds", "get", "WALNUT_TOKEN") and later.id in session_ids(settings)


def test_another_installations_key_is_set_aside_with_its_vault(cli, backup, tmp_path, monkeypatch):
    with at_machine(tmp_path) as (history, _):
        full_session(history, "walnut")
        cli("index")
        result = cli.json("restore", backup, "--yes")
        assert result["needs_key"]
        cli("index")
        monkeypatch.setenv("SESSIONMCP_HOME", result["set_aside"])
        assert token("walnut") in cli("creds", "get", "WALNUT_TOKEN")


def test_it_replaces_stores_that_cannot_be_read_at_all(cli, settings, backup):
    before = everything(settings)
    for name in ("index.db", "vault.db", "code.db", "vault-keys.json"):
        Path(settings.path(name)).write_bytes(b"garbage" * 999)
    assert not cli.json("restore", backup, "--yes")["needs_key"]
    assert everything(settings) == before


@pytest.mark.parametrize(
    "how", [["forget", "ID"], ["forget", "--project", "shop"], ["prune", "--older-than", "0d"]]
)
def test_what_was_erased_since_returns_only_on_request(cli, settings, session, backup, how):
    before = everything(settings)
    cli(*(word.replace("ID", session.id) for word in how), "--yes")
    assert "--revive" in cli("restore", backup, "--yes")
    cli("index", "--force")
    assert files_holding(settings, "quokka") == []
    cli("restore", backup, "--yes", "--revive")
    session.user("And it goes on")
    assert everything(settings) == before
    cli("index", "--force")
    assert cli.json("search", "goes")["hits"]


def test_a_credential_forgotten_since_stays_forgotten(cli, settings, backup):
    ((fingerprint, *_),) = credentials(settings)
    cli("creds", "forget", "--fingerprint", fingerprint, "--reason", "rotated")
    cli("restore", backup, "--yes")
    cli("index", "--force")
    assert credentials(settings) == set()


def test_a_backup_never_takes_the_place_of_something_else(cli, settings, backup):
    saved = backup.read_bytes()
    assert "--overwrite" in cli.attempt("backup", backup).err
    assert "would be lost with it" in cli.attempt("backup", settings.path("index.db"), "--overwrite").err
    assert "not a folder" in cli.attempt("backup", "missing/saved.zip").err
    assert backup.read_bytes() == saved
    cli("backup", backup, "--overwrite", "--machine", "renamed")
    assert b"renamed" in members(backup)["manifest.json"]


def with_manifest(**changes):
    def change(path):
        files = members(path)
        rewrite(
            path, {**files, "manifest.json": json.dumps({**json.loads(files["manifest.json"]), **changes})}
        )

    return change


def with_index_after(sql):
    def change(path):
        files, scratch = members(path), path.with_name("scratch.db")
        scratch.write_bytes(files["index.db"])
        db = apsw.Connection(str(scratch))
        db.execute(sql)
        db.close()
        rewrite(path, {**files, "index.db": scratch.read_bytes()})

    return change


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 3] ^= 0xFF
    path.write_bytes(data)


BAD_FILES = {
    "missing": (Path.unlink, "There is no file"),
    "empty": (lambda path: path.write_bytes(b""), "not a sessionmcp backup"),
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:-200]), "only part of one"),
    "another zip": (lambda path: rewrite(path, {"notes.txt": "hello"}), "not a sessionmcp backup"),
    "odd manifest": (with_manifest(machine=7), "not a sessionmcp backup"),
    "newer file": (with_manifest(sessionmcp_backup=2), "newer sessionmcp"),
    "newer store": (with_manifest(formats={"index.db": 9, "vault.db": 1, "code.db": 2}), "newer sessionmcp"),
    "flipped byte": (flip_a_byte, "is damaged"),
    "no store": (lambda path: rewrite(path, {"manifest.json": members(path)["manifest.json"]}), "is damaged"),
    "empty store": (lambda path: rewrite(path, {**members(path), "index.db": b""}), "is damaged"),
    "bad block": (with_index_after("UPDATE blocks SET data = x'00'"), "is damaged"),
    "missing table": (with_index_after("DROP TABLE files"), "is damaged"),
}


@pytest.mark.parametrize("command", [["restore", "--yes"], ["import"]], ids=["restore", "import"])
@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_is_named_and_changes_nothing(cli, settings, backup, command, kind):
    spoil, message = BAD_FILES[kind]
    spoil(backup)
    before = everything(settings), sorted(os.listdir(settings.home))
    outcome = cli.attempt(*command, backup)
    assert outcome.status == 1 and message in outcome.err and str(backup) in outcome.err
    assert (everything(settings), sorted(os.listdir(settings.home))) == before


def test_only_our_own_files_are_taken_out_of_a_backup(cli, backup, tmp_path):
    rewrite(backup, {**members(backup), "../stray": b"x", "master.key": b"x"})
    with at_machine(tmp_path) as (_, settings):
        cli("restore", backup)
        assert session_ids(settings)
    assert [*tmp_path.rglob("stray"), *tmp_path.rglob("master.key")] == []
