import os
import subprocess
import sys

import pytest

from sessionmcp.ingest.vault import scrubbing
from tests.support.fake_secrets import fake
from tests.vault.helpers import fingerprint, is_stored, listed, made_up, stored, values

SECRET = made_up(1)
PATTERN = "secret_patterns = ['acme/[A-Za-z0-9]{28}']\n"


def spread_everywhere(session, secret):
    session.user(f"try {secret} next").assistant(f"Using prefix{secret}suffix now.")
    session.bash(f"./deploy {secret}", f"rejected {secret}", error=True)
    session.write(
        f"/code/shop/{secret}/client.py", f'def connect():\n    """Uses {secret}."""\n    go("{secret}")\n'
    )
    session.bash(f"OTHER_TOKEN={made_up(9)} ./run {secret}")
    return session.title(f"About {secret}")


@pytest.fixture(params=["small archive", "large archive"])
def either_size(request, monkeypatch):
    if request.param == "large archive":
        monkeypatch.setattr(scrubbing, "_ARCHIVE_WORTH_A_FORK", 0)


def test_a_value_learned_later_leaves_every_earlier_row_and_term(cli, history, settings, either_size):
    early = spread_everywhere(history.session(), SECRET)
    cli("index")
    assert is_stored(settings, SECRET)
    history.session("/code/blog").user(f"DEPLOY_TOKEN={SECRET}")
    cli("index")
    assert not is_stored(settings, SECRET)
    assert f"try ⟦SECRET:{fingerprint(cli, 'DEPLOY_TOKEN')}⟧ next" in cli("session", early.id)
    assert cli.json("search", SECRET)["hits"] == []
    assert cli.json("verify-redaction")["ok"]


@pytest.mark.parametrize("length", [85, 185, 585])
def test_a_title_or_keyword_cut_short_keeps_no_half_of_a_value_learned_later(cli, history, settings, length):
    secret = fake("{letters:28}")
    text = f"{'word ' * (length // 5)}{secret} and so on"
    history.session().user(text).subagent("a1b2", text).user("go")
    history.session().user("hello").title(text)
    cli("index")
    history.session("/code/blog").user(f"DEPLOY_TOKEN={secret}")
    cli("index")
    assert secret[:10].lower() not in stored(settings)


def test_a_value_learned_earlier_never_enters_later_rows(cli, history, settings):
    history.session("/code/blog").user(f"DEPLOY_TOKEN={SECRET}")
    cli("index")
    spread_everywhere(history.session(), SECRET)
    cli("index")
    assert not is_stored(settings, SECRET)


def test_one_run_removes_a_value_that_another_transcript_names(cli, history, settings, either_size):
    for _ in range(3):
        spread_everywhere(history.session(), SECRET)
    history.session("/code/blog").read("/code/blog/.env", f"DEPLOY_TOKEN={SECRET}")
    cli("index")
    assert not is_stored(settings, SECRET)


def test_a_new_pattern_reaches_the_archive_and_the_vault_after_the_transcript_is_gone(
    cli, history, settings, configure
):
    session = history.session().user(f"use acme/{SECRET} there")
    cli("index")
    session.path.unlink()
    configure(PATTERN)
    cli("index")
    assert not is_stored(settings, SECRET)
    (name,) = listed(cli)
    (candidate,) = cli.json("creds", "get", name)["candidates"]
    assert (candidate["value"], candidate["session_id"]) == (f"acme/{SECRET}", session.id)


def test_a_new_pattern_saves_a_value_that_only_the_code_index_still_held(cli, history, settings, configure):
    padding = "count = 1\n" * 3000
    session = history.session().write("/code/shop/big.py", f"{padding}go('acme/{SECRET}')\n{padding}")
    cli("index")
    session.path.unlink()
    configure(PATTERN)
    cli("index")
    assert not is_stored(settings, SECRET)
    assert [values(cli, name) for name in listed(cli)] == [[f"acme/{SECRET}"]]


def test_what_a_new_pattern_finds_in_a_hidden_session_stays_hidden(cli, history, settings, configure):
    history.session().user(f"use acme/{SECRET} there").title("diary")
    cli("index")
    configure(PATTERN + "private_titles = ['diary']\n")
    cli("index")
    assert not is_stored(settings, SECRET)
    assert listed(cli) == {}


@pytest.mark.parametrize("step", ["rewrite_index", "rewrite_code", "flush_log", "_place_markers"])
def test_the_next_run_finishes_a_rescrub_that_was_killed(cli, history, settings, configure, step):
    early = spread_everywhere(history.session().user(f"use acme/{SECRET} there"), f"acme/{SECRET}")
    cli("index")
    early.path.unlink()
    configure(PATTERN)
    program = f"""import os, sessionmcp.cli, sessionmcp.ingest.vault.scrubbing as scrubbing
scrubbing.{step} = lambda *_: os.kill(os.getpid(), 9)
sessionmcp.cli.main(["index"])"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -9
    cli("index")
    assert not is_stored(settings, SECRET)
    (name,) = listed(cli).keys() - {"OTHER_TOKEN"}
    assert values(cli, name) == [f"acme/{SECRET}"]


@pytest.mark.parametrize("file", ["index.db", "code.db", "vault.db"])
def test_the_next_run_clears_the_gaps_that_a_killed_rescrub_left(cli, history, settings, file):
    spread_everywhere(history.session(), SECRET)
    cli("index")
    history.session("/code/blog").user(f"DEPLOY_TOKEN={SECRET}")
    # A row that moved can leave a copy behind, as this one does for certain.
    program = f"""import os, sessionmcp.cli, sessionmcp.ingest.vault.scrubbing as scrubbing
def die_before(db, compact=scrubbing.compact):
    if db.filename.endswith("{file}"):
        db.execute("PRAGMA secure_delete = OFF; CREATE TABLE moved AS SELECT '{SECRET}'; DROP TABLE moved")
        os.kill(os.getpid(), 9)
    compact(db)
scrubbing.compact = die_before
sessionmcp.cli.main(["index"])"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -9
    assert is_stored(settings, SECRET)
    cli("index")
    assert not is_stored(settings, SECRET)


@pytest.mark.parametrize("step", ["rewrite_index", "compact"])
def test_a_run_makes_up_for_the_death_of_the_process_that_scrubs_its_archive(
    cli, history, settings, monkeypatch, tmp_path, step
):
    spread_everywhere(history.session(), SECRET)
    cli("index")
    history.session("/code/blog").user(f"DEPLOY_TOKEN={SECRET}")
    parent, real = os.getpid(), getattr(scrubbing, step)

    def die_in_the_child(db, *rest):
        if os.getpid() != parent:
            db.execute(
                f"PRAGMA secure_delete = OFF; CREATE TABLE moved AS SELECT '{SECRET}'; DROP TABLE moved"
            )
            (tmp_path / "died").touch()
            os.kill(os.getpid(), 9)
        return real(db, *rest)

    monkeypatch.setattr(scrubbing, "_ARCHIVE_WORTH_A_FORK", 0)
    monkeypatch.setattr(scrubbing, step, die_in_the_child)
    cli("index")
    assert (tmp_path / "died").exists()
    assert not is_stored(settings, SECRET)


@pytest.mark.parametrize("is_named_later", [False, True])
def test_a_working_folder_named_after_a_token_leaves_no_hyphenated_copy(
    cli, history, settings, is_named_later
):
    prefix, body = ("acme", fake("{letters:24}")) if is_named_later else ("ghp", fake("{b62:36}"))
    session = history.session(f"/code/{prefix}_{body}")
    session.user("hello").write(session.path.parent / "memory" / "notes.py", "count = 1\n")
    cli("index")
    if is_named_later:
        assert is_stored(settings, body)
        history.session().user(f"DEPLOY_TOKEN={prefix}_{body}")
        cli("index")
    assert not is_stored(settings, body)
    session.user("and more")
    cli("index")
    assert not is_stored(settings, body)
    assert "and more" in cli("session", session.id)


def test_a_value_from_a_forgotten_session_stays_redacted(cli, history, settings):
    named = history.session().user(f"DEPLOY_TOKEN={SECRET}")
    cli("index")
    cli("forget", named.id, "--yes")
    assert listed(cli) == {}
    assert "deploy_token" not in stored(settings)
    history.session().user(f"try {SECRET}")
    cli("index")
    assert not is_stored(settings, SECRET)
    assert listed(cli) == {}


def test_fingerprints_and_the_master_key_outlive_the_vault(cli, history, settings):
    history.session().user(f"DEPLOY_TOKEN={SECRET}")
    cli("index")
    before = fingerprint(cli, "DEPLOY_TOKEN"), cli("creds", "export-key", "-")
    os.remove(settings.path("vault.db"))
    cli("index", "--force")
    assert (fingerprint(cli, "DEPLOY_TOKEN"), cli("creds", "export-key", "-")) == before
    assert values(cli, "DEPLOY_TOKEN") == [SECRET]


@pytest.mark.parametrize("is_forked", [False, True])
def test_a_key_in_a_source_file_on_disk_leaves_other_files_and_sessions(
    cli, history, settings, home, monkeypatch, is_forked
):
    monkeypatch.setattr("sessionmcp.ingest.code.reading._BYTES_WORTH_A_FORK", 0 if is_forked else 1 << 30)
    secret, shop = fake("{letters:28}"), home / "shop"
    subprocess.run(["git", "init", "-q", shop], check=True)
    (shop / "config.py").write_text(f'API_KEY = "{secret}"\n')
    (shop / "client.py").write_text(f'def connect():\n    return open_channel("{secret}", retries=3)\n')
    history.session(shop).user(f"try {secret} next")
    cli("index")
    assert "open_channel" in stored(settings)
    assert not is_stored(settings, secret)
    assert listed(cli) == {}
