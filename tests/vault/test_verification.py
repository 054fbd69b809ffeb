import json
import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import apsw
import pytest

from sessionmcp.store.archive.blocks import each_block, write_block
from sessionmcp.store.archive.rewrite import rewrite_index
from sessionmcp.store.archive.schema import INDEX
from sessionmcp.store.code.contents import rewrite_code
from sessionmcp.store.code.schema import CODE
from sessionmcp.store.database import writing
from sessionmcp.text.zstd import zstd
from tests.support.fake_secrets import fake
from tests.vault.helpers import fingerprint, is_stored, made_up, values

SECRET, PASSWORD = made_up(1), f"{made_up(2, 5)}#{made_up(3, 4)}!{made_up(4, 4)}"
# Enough that does not compress to spread a block over several pages.
FILLER = " ".join(made_up(seed, 9) for seed in range(2000))


@pytest.fixture(autouse=True)
def archive(cli, history):
    session = (
        history.session().user(f"API_KEY={SECRET}\nDB_PASSWORD='{PASSWORD}'").assistant("Here is PLANT.")
    )
    session.write("/code/shop/pay.py", 'def charge():\n    """Calls PLANT."""\n    return 1\n')
    cli("index")
    return session


def sql(settings, file, statement, *values):
    with closing(apsw.Connection(settings.path(file))) as db:
        db.execute(statement, values).fetchall()


def in_a_message(settings, text):
    with writing(settings, INDEX) as db:
        rewrite_index(db, lambda stored: stored.replace("PLANT", text))


def in_text_but_not_its_terms(settings, text):
    with writing(settings, INDEX) as db:
        for slot, block in each_block(db):
            write_block(db, slot, block.replace("PLANT", text).split("\0"))


def in_code(settings, text):
    with writing(settings, CODE) as db:
        rewrite_code(db, lambda stored: stored.replace("PLANT", text))


def in_a_title(settings, text):
    sql(settings, "index.db", "UPDATE sessions SET title = ?", text)


def in_a_call_site(settings, text):
    sql(settings, "vault.db", "UPDATE sightings SET usage = ?", text)


def in_search_terms(settings, text):
    sql(settings, "index.db", "INSERT INTO search (rowid, terms) VALUES (999999999999, ?)", text)


def in_deleted_search_terms(settings, text):
    insert = "INSERT INTO symbol_terms (rowid, about) VALUES (999, ?)"
    sql(settings, "code.db", f"{insert}; DELETE FROM symbol_terms WHERE rowid = 999", text)


def in_code_terms(settings, text):
    sql(settings, "code.db", "INSERT INTO symbol_terms (rowid, about) VALUES (999, ?)", text)


def in_a_free_page(settings, content):
    sql(settings, "index.db", "CREATE TABLE gone (x); INSERT INTO gone VALUES (?); DROP TABLE gone", content)


def compressed_in_a_free_page(settings, text):
    in_a_free_page(settings, zstd.compress(f"{'spam ' * 50}{text} {text}".encode()))


def in_the_log(settings, text):
    program = """import apsw, os, sys
db = apsw.Connection(sys.argv[1])
db.execute("INSERT INTO meta VALUES ('x', ?); DELETE FROM meta WHERE name = 'x'", (sys.argv[2],))
os._exit(0)"""
    subprocess.run([sys.executable, "-c", program, settings.path("index.db"), text], check=True)


def in_a_stray_file(settings, text):
    Path(settings.path("debug.log")).touch(0o600)
    Path(settings.path("debug.log")).write_text(f"sent {quote(text)}\n")


PLANTS = [
    (in_a_message, "index.db", "text"),
    (in_text_but_not_its_terms, "index.db", "compressed"),
    (in_code, "code.db", "text"),
    (in_a_title, "index.db", "text"),
    (in_a_call_site, "vault.db", "text"),
    (in_search_terms, "index.db", "terms"),
    (in_a_free_page, "index.db", "bytes"),
    (compressed_in_a_free_page, "index.db", "compressed"),
    (in_the_log, "index.db-wal", "bytes"),
    (in_a_stray_file, "debug.log", "bytes"),
]
WORD_PLANTS = [(in_code_terms, "code.db", "terms"), (in_deleted_search_terms, "code.db", "terms")]


def report(cli, *options):
    outcome = cli.attempt("verify-redaction", "--json", *options)
    result = json.loads(outcome.out)
    assert outcome.status == (0 if result["ok"] else 1)
    return result


def leaks(cli, *options):
    return {(leak["file"], leak["evidence"]) for leak in report(cli, *options)["leaks"]}


def test_a_clean_folder_passes(cli):
    result = report(cli)
    assert (result["ok"], result["values"], result["suspicious"]) == (True, 2, [])


@pytest.mark.parametrize(
    ("name", "plant", "file", "evidence"),
    [("API_KEY", *plant) for plant in PLANTS + WORD_PLANTS] + [("DB_PASSWORD", *plant) for plant in PLANTS],
)
def test_a_planted_leak_is_found_and_repaired(cli, settings, archive, name, plant, file, evidence):
    (secret,) = values(cli, name)
    plant(settings, secret)
    assert (file, evidence) in leaks(cli)
    assert report(cli, "--fix")["ok"] and report(cli)["ok"]
    assert not is_stored(settings, secret)
    assert cli.json("search", "Here")["hits"][0]["session_id"] == archive.id
    assert values(cli, name) == [secret]


@pytest.mark.parametrize("log", ["last-refresh", "hook-failure"])
def test_the_rules_are_run_over_the_last_error_too(cli, settings, log):
    token = fake("ghp_{b62:36}")
    Path(settings.path(log)).touch(0o600)
    Path(settings.path(log)).write_text(f"Cannot read /code/{token}")
    assert leaks(cli) == {(log, "rule")}
    assert report(cli, "--fix")["ok"] and not is_stored(settings, token)


def test_the_report_names_the_place_and_never_the_value(cli, settings, archive):
    in_a_message(settings, SECRET)
    Path(settings.path(f"{SECRET}.log")).write_text(SECRET)
    outcome = cli.attempt("verify-redaction")
    assert f"session {archive.id} position 2" in outcome.out
    assert f"API_KEY {fingerprint(cli, 'API_KEY')}" in outcome.out
    assert SECRET[3:-3].lower() not in (outcome.out + outcome.err + str(report(cli))).lower()


def test_a_secret_that_the_vault_never_saw_is_found_by_the_rules_and_saved_by_the_fix(cli, settings):
    in_a_message(settings, f"MAIL_TOKEN={made_up(5)} ")
    assert leaks(cli) == {("index.db", "rule")}
    assert report(cli, "--fix")["ok"]
    assert values(cli, "MAIL_TOKEN") == [made_up(5)]


def test_a_forgotten_value_is_still_sought(cli, settings):
    cli("creds", "forget", "API_KEY")
    in_a_title(settings, SECRET)
    assert ("index.db", "text") in leaks(cli)


def test_a_leak_is_found_even_where_the_gate_has_lost_its_trace(cli, settings):
    sql(settings, "vault.db", "DELETE FROM traces")
    in_a_message(settings, SECRET)
    assert ("index.db", "text") in leaks(cli)
    assert report(cli, "--fix")["ok"]


def test_a_block_spread_over_the_pages_of_a_damaged_copy_is_read(cli, settings):
    in_text_but_not_its_terms(settings, f"{FILLER} {SECRET}")
    copy = shutil.copy(settings.path("index.db"), settings.path("index.db.damaged"))
    with open(copy, "r+b") as file:
        file.write(b"\0" * 100)
    assert leaks(cli, "--fix") == {("index.db.damaged", "compressed")}
    assert os.path.exists(copy)


def test_ordinary_words_that_share_a_passwords_terms_are_no_leak(cli, archive):
    archive.user("SITE_PASSWORD='Harvest-Moon-2031!'").user("the harvest moons 2031 calendar")
    cli("index")
    result = report(cli)
    assert (result["ok"], result["values"]) == (True, 3)


def test_leftovers_are_listed_apart_and_do_not_fail(cli, archive):
    archive.user("MAIL_PASSWORD=hunter2").user(f"I typed hunter2, and branch {SECRET[:-2]} was cut short")
    archive.user(f"as of yesterday the branch is {made_up(6)}")
    cli("index")
    result = report(cli)
    assert result["ok"] and {spot["evidence"] for spot in result["suspicious"]} == {
        "weak",
        "fragment",
        "random",
    }
    assert made_up(6) not in cli("verify-redaction")


@pytest.mark.parametrize(("name", "mode"), [("vault.db", 0o644), ("master.key", 0o640), ("", 0o755)])
def test_an_open_mode_fails_and_is_repaired(cli, settings, name, mode):
    os.chmod(settings.path(name), mode)
    assert f"{mode:04o}" in [wrong["mode"] for wrong in report(cli)["modes"]]
    assert report(cli, "--fix")["ok"]
    assert not os.stat(settings.path(name)).st_mode & 0o077


def test_the_users_own_files_are_reported_and_never_changed(cli, settings):
    own = Path(settings.path(".env"))
    own.write_text(f"API_KEY={SECRET}")
    assert leaks(cli, "--fix") == {(".env", "bytes")}
    assert own.read_text() == f"API_KEY={SECRET}"


def test_the_fix_spares_a_master_key_that_a_session_has_shown(cli, settings, archive):
    key = Path(settings.path("master.key")).read_text()
    archive.user(f"VAULT_SECRET={key}")
    cli("index")
    assert report(cli, "--fix")["ok"]
    assert Path(settings.path("master.key")).read_text() == key
