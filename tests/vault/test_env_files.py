import os
import subprocess
import sys

import pytest

from tests.vault.helpers import is_stored, listed, made_up, values

ONE, TWO = made_up(1), made_up(2)


@pytest.fixture
def scan(cli, history, shop):
    history.session(shop).user("hello")
    cli("index")

    def write_and_scan(content, name=".env"):
        (shop / name).parent.mkdir(parents=True, exist_ok=True)
        (shop / name).write_bytes(content.encode(errors="surrogateescape"))
        return cli.json("scan-env")

    return write_and_scan


def test_only_secrets_and_connection_settings_enter(cli, scan):
    scan(
        f"DEBUG=true\nLOG_LEVEL=info\nMAX_TOKENS=4096\nEMPTY_TOKEN=\nCOPIED_TOKEN=${{API_KEY}}\n"
        f"# OLD_KEY={TWO}\nAPI_KEY={ONE}\nREDIS_URL=redis://cache.acme.io:6379/0\n"
        "SMTP_PASSWORD='two words #1'\nRELEASE_NAME=Maple#2024\n"
    )
    expected = {
        "API_KEY": [ONE],
        "REDIS_URL": ["redis://cache.acme.io:6379/0"],
        "SMTP_PASSWORD": ["two words #1"],
    }
    assert {name: values(cli, name) for name in listed(cli)} == expected


@pytest.mark.parametrize(
    "content",
    ["\ufeffAPI_KEY={}\r\n", '\n\nexport API_KEY="{}" # live\n', "API_KEY = '{}'", "api_key={}  \r"],
)
def test_files_as_people_save_them(cli, scan, content):
    scan(content.format(ONE))
    assert values(cli, "API_KEY") == [ONE]


def test_a_replaced_value_is_kept_behind_the_current_one(cli, scan, shop):
    scan(f"API_KEY={ONE}")
    scan(f"API_KEY={TWO}")
    candidates = cli.json("creds", "get", "API_KEY")["candidates"]
    assert [(one["value"], one["current"]) for one in candidates] == [(TWO, True), (ONE, False)]
    (shop / ".env").unlink()
    cli("scan-env")
    assert not listed(cli)["API_KEY"]["in_env_file"]


def test_a_templates_values_are_placeholders_and_blank_nothing(cli, scan, history):
    scan("API_KEY=your-api-key-here\nDB_PASSWORD=some_long_sample_phrase1", ".env.example")
    session = history.session().user("I left your-api-key-here and some_long_sample_phrase1 in")
    cli("index")
    assert "SECRET" not in cli("session", session.id)
    assert {row["values"] for row in listed(cli).values()} == {0}
    assert "API_KEY" not in cli("creds", "list")


def test_a_refresh_learns_the_env_files_of_the_projects_it_touches(cli, history, settings, shop):
    (shop / ".env.local").write_text(f"API_KEY={ONE}")
    history.session(shop).bash("./status", f"using {ONE}")
    cli("index")
    assert not is_stored(settings, ONE)


def test_packages_of_a_monorepo_count_but_dependencies_and_links_do_not(cli, scan, shop, home):
    (home / "elsewhere").mkdir()
    (home / "elsewhere" / ".env").write_text(f"LINKED_TOKEN={TWO}")
    (shop / "link").symlink_to(home / "elsewhere")
    os.mkfifo(shop / ".env.pipe")
    scan(f"THEIR_TOKEN={TWO}", "node_modules/lib/.env")
    scan(f"OUR_TOKEN={ONE}", "apps/api/.env.production")
    assert list(listed(cli)) == ["OUR_TOKEN"]


@pytest.mark.parametrize("above", [False, True])
def test_the_home_folder_is_never_walked(cli, history, home, monkeypatch, above):
    user = home / "users" / "me"
    (user / "private").mkdir(parents=True)
    (user / "private" / ".env").write_text(f"API_KEY={ONE}")
    history.session(user.parent if above else user).user("hello")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(history.root))
    monkeypatch.setenv("HOME", str(user))
    cli("index")
    assert cli.json("scan-env") == {"projects": 1, "files": [], "rewritten": 0}


def test_a_file_that_cannot_be_used_is_named_and_the_rest_are_read(cli, scan):
    scan("A" * (2 << 20), ".env.huge")
    problems = [file["problem"] for file in scan(f"API_KEY={ONE}")["files"]]
    assert problems == ["", "larger than 1 MB"]
    assert values(cli, "API_KEY") == [ONE]


def test_a_value_in_another_encoding_is_left_out_and_not_stored_wrong(cli, scan):
    (file,) = scan(f"DB_PASSWORD=caf\udce9-{TWO}\nAPI_KEY={ONE}")["files"]
    assert "not UTF-8" in file["problem"] and list(listed(cli)) == ["API_KEY"]


def test_a_refresh_that_was_killed_before_reading_them_is_made_good(cli, history, settings, shop):
    cli("index")
    (shop / ".env").write_text(f"API_KEY={ONE}")
    history.session(shop).user(f"try prefix{ONE}")
    program = """import os, sessionmcp.cli, sessionmcp.ingest.vault.env_files as env_files
env_files.scan_env_files = lambda *_: os.kill(os.getpid(), 9)
sessionmcp.cli.main(["index"])"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -9
    cli("index")
    assert values(cli, "API_KEY") == [ONE] and not is_stored(settings, ONE)


def test_a_lost_vault_is_refilled_from_them(cli, history, settings, shop):
    (shop / ".env").write_text(f"API_KEY={ONE}")
    history.session(shop).user("hello")
    cli("index")
    os.remove(settings.path("vault.db"))
    cli("index")
    assert values(cli, "API_KEY") == [ONE]


def test_every_secret_of_a_file_that_the_agent_read_is_in_the_audit(cli, history, shop):
    content = "PORT=3000\nADMIN_PIN=4821\nSMTP_PASS=größe密码9\n"
    (shop / ".env").write_text(content)
    file = {
        "filePath": str(shop / ".env"),
        "content": content,
        "startLine": 1,
        "numLines": 4,
        "totalLines": 4,
    }
    history.session(shop).tool(
        "Read", {"file_path": file["filePath"]}, content, details={"type": "text", "file": file}
    )
    cli("index")
    audit = cli.json("creds", "audit")
    assert [secret["name"] for secret in audit["secrets"]] == ["ADMIN_PIN", "SMTP_PASS"]
    assert audit["never_exposed"] == 0
