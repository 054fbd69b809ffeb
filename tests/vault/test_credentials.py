import json
import os
from pathlib import Path

import pytest

from sessionmcp.ops.vault.credentials import get_credential, list_credentials
from sessionmcp.render.style import Style
from sessionmcp.render.vault.credentials import render_candidates, render_credential_list
from sessionmcp.store import vault
from sessionmcp.store.database import reading
from sessionmcp.store.vault import VAULT
from tests.vault.helpers import fingerprint, is_stored, listed, made_up, stored, values

ONE, TWO, THREE = map(made_up, (1, 2, 3))


def url(password, host="db.acme-shop.io"):
    return f"postgres://app:{password}@{host}:5432/orders"


def test_prompts_commands_output_and_file_reads_all_feed_the_vault(cli, history, settings):
    session = history.session().user(f"Use STRIPE_SECRET={ONE}")
    session.bash(f"MAIL_TOKEN={TWO} ./send", f"DATABASE_URL={url(THREE)}")
    session.read("/code/shop/.env", "FEISHU_APP_ID=cli_a1b2c3d4e5f60718\nDB_PASSWORD=hunter2")
    cli("index")
    expected = {
        "STRIPE_SECRET": [ONE],
        "MAIL_TOKEN": [TWO],
        "DATABASE_URL": [url(THREE)],
        "FEISHU_APP_ID": ["cli_a1b2c3d4e5f60718"],
        "DB_PASSWORD": ["hunter2"],
    }
    assert {name: values(cli, name) for name in listed(cli)} == expected
    assert not any(is_stored(settings, secret) for secret in (ONE, TWO, THREE))
    assert "hunter2" not in stored(settings)


def test_a_value_escaped_for_json_is_stored_as_a_program_would_get_it(cli, history, settings):
    password = f'{ONE[:12]}"\\{TWO[:12]}'
    history.session().user(f"bare {password}").bash("cat config.json", json.dumps({"db_password": password}))
    cli("index")
    assert values(cli, "DB_PASSWORD") == [password]
    assert not is_stored(settings, ONE[:12])


def test_a_short_password_enters_from_talk_but_not_from_a_test_file(cli, history):
    session = history.session().user("the wifi password is k9!x2b")
    session.write("/code/shop/tests/test_login.py", 'DB_PASSWORD = "abc12"\nlogin(password="x1y2z")\n')
    cli("index")
    assert [values(cli, name) for name in listed(cli)] == [["k9!x2b"]]


@pytest.mark.parametrize(
    "command",
    [
        "list",
        "list --json",
        "list --format csv",
        "get API_KEY --masked",
        "get DATABASE_URL --masked --json",
        "audit",
    ],
)
def test_only_get_shows_a_value(cli, history, command):
    history.session().bash(f"API_KEY={ONE} DATABASE_URL={url(TWO)} ./run {ONE}")
    cli("index")
    answer = cli("creds", *command.split())
    assert "API_KEY" in answer or "DATABASE_URL" in answer
    assert not any(secret[:6] in answer or secret[-6:] in answer for secret in (ONE, TWO))


def test_candidates_are_ranked_and_each_says_why(cli, history, shop, monkeypatch):
    current, here, local, recent, old = (
        url(made_up(n), "localhost" if n == 2 else f"db{n}.acme.io") for n in range(5)
    )
    history.session("/code/blog", at="2026-01-01T09:00:00Z").user(f"DATABASE_URL={old}")
    history.session("/code/blog", at="2026-02-01T09:00:00Z").user(f"DATABASE_URL={recent}")
    history.session("/code/blog", at="2026-03-01T09:00:00Z").user(f"DATABASE_URL={local}")
    history.session(shop, at="2025-01-01T09:00:00Z").user(f"DATABASE_URL={here}")
    (shop / ".env").write_text(f"DATABASE_URL={current}\n")
    (shop / ".env.example").write_text("DATABASE_URL=postgres://user:password@host/db\n")
    os.utime(shop / ".env", (0, 1_000_000_000))
    cli("index")
    cli("scan-env")
    monkeypatch.chdir(shop)
    candidates = cli.json("creds", "get", "database_url")["candidates"]
    assert [one["value"] for one in candidates[:-1]] == [current, here, recent, old, local]
    reasons = ["current .env", "this project", "2026-02-01", "remote", "localhost", "placeholder"]
    assert all(reason in one["reason"] for reason, one in zip(reasons, candidates, strict=True))
    assert candidates[1]["usage"] == f"DATABASE_URL=⟦SECRET:{candidates[1]['fingerprint']}⟧"
    assert values(cli, "DATABASE_URL", "--project", "blog")[:4] == [recent, old, local, current]


def test_a_conflict_is_two_real_values_in_one_project(cli, history, shop):
    history.session(shop).user(f"A_TOKEN={ONE}\nB_TOKEN={ONE}\nC_TOKEN={ONE}\nDB_URL={url(ONE)}")
    history.session(shop).user(f"A_TOKEN={TWO}\nC_TOKEN={ONE}\nDB_URL={url(TWO, 'localhost')}")
    history.session("/code/blog").user(f"B_TOKEN={THREE}")
    (shop / ".env.example").write_text("C_TOKEN=your-token-here\n")
    cli("index")
    marks = {name: (row["conflict"], row["differs_by_project"]) for name, row in listed(cli).items()}
    neither = (False, False)
    assert marks == {
        "A_TOKEN": (True, False),
        "B_TOKEN": (False, True),
        "C_TOKEN": neither,
        "DB_URL": neither,
    }
    assert cli("creds", "list").count("CONFLICT") == 1


def test_the_list_can_be_narrowed(cli, history):
    history.session().user(f"STRIPE_SECRET={ONE}")
    history.session("/code/blog").user(f"MAILGUN_TOKEN={TWO}")
    cli("index")
    assert list(listed(cli, "--service", "Stripe")) == ["STRIPE_SECRET"]
    assert (
        list(listed(cli, "--key-name", "token"))
        == list(listed(cli, "--project", "blog"))
        == ["MAILGUN_TOKEN"]
    )
    assert "mailgun, stripe" in cli("creds", "list", "--service", "aws")


def test_part_of_a_name_reveals_nothing_and_suggests_the_whole(cli, history):
    history.session().user(f"STRIPE_SECRET={ONE}")
    cli("index")
    outcome = cli.attempt("creds", "get", "stripe")
    assert (outcome.status, outcome.out) == (1, "")
    assert "Did you mean STRIPE_SECRET?" in outcome.err


def test_a_model_gets_masks_unless_it_asks_and_never_too_much(cli, history, settings):
    lines = [f"SERVICE{seed}_TOKEN={made_up(seed)}\nAPI_KEY={made_up(-seed - 1000)}" for seed in range(300)]
    history.session().read("/code/shop/keys.txt", "\n".join(lines))
    cli("index")
    style = Style(for_model=True)
    assert made_up(7) not in render_candidates(get_credential(settings, "SERVICE7_TOKEN"), style)
    assert made_up(7) in render_candidates(get_credential(settings, "SERVICE7_TOKEN", reveal=True), style)
    candidates = render_candidates(get_credential(settings, "API_KEY"), style)
    names = render_credential_list(list_credentials(settings), style)
    assert "more did not fit" in candidates and "201 more were cut" in names
    assert max(len(candidates), len(names)) < 40_000


def test_a_marker_says_what_it_is_and_where(cli, history):
    session = history.session().user("hello").bash(f"DATABASE_URL={url(ONE)} ./migrate")
    cli("index")
    marker = "⟦" + cli("session", session.id).partition("app:⟦")[2][:20]
    secret = cli.json("creds", "fp", marker)
    assert (secret["status"], secret["part_of"]) == ("stored", ["DATABASE_URL"])
    assert [(place["session_id"], place["position"]) for place in secret["places"]] == [(session.id, 2)]
    assert ONE not in cli("creds", "fp", secret["fingerprint"][:6])
    assert values(cli, secret["fingerprint"]) == [ONE]


def test_a_marker_without_a_value_is_explained(cli, history):
    session = history.session().user("set password='letmein' here; over there it is ⟦SECRET:0123456789ab⟧")
    cli("index")
    unkept = cli("session", session.id).partition("='⟦SECRET:")[2][:12]
    assert "was not kept" in cli("creds", "fp", unkept)
    assert "Another installation" in cli("creds", "fp", "0123456789ab")
    assert "another machine" in cli.attempt("creds", "fp", "ffffffffffff").err
    misplaced = cli.attempt("creds", "fp", ONE)
    assert misplaced.status == 2 and ONE not in misplaced.err


def test_credentials_of_hidden_sessions_are_in_no_answer(cli, history, configure, shop):
    history.session(shop).user(f"DIARY_TOKEN={ONE}\nSHARED_TOKEN={TWO} dear diary").title("My diary")
    (shop / ".env").write_text(f"LOCK_TOKEN={THREE}\n")
    history.session("/code/blog").user(f"SHARED_TOKEN={TWO}")
    cli("index")
    hidden = fingerprint(cli, "DIARY_TOKEN")
    configure("private_titles = ['diary']")
    assert list(listed(cli)) == ["SHARED_TOKEN"]
    for command in (("get", "DIARY_TOKEN"), ("get", "DIARY"), ("get", hidden), ("fp", hidden)):
        outcome = cli.attempt("creds", *command)
        assert outcome.status == 1 and "DIARY_TOKEN" not in outcome.err
    shared = (
        cli("creds", "get", "SHARED_TOKEN")
        + cli("creds", "audit")
        + cli("creds", "fp", fingerprint(cli, "SHARED_TOKEN"))
    )
    assert "diary" not in shared.lower() and "shop" not in shared


def test_the_audit_lists_what_a_model_saw_and_not_what_only_env_files_hold(cli, history, shop):
    bare = history.session(shop, at="2026-01-05T10:00:00Z").bash("./status", f"connected with {ONE}")
    read = history.session(shop, at="2026-02-05T10:00:00Z").read(
        shop / "notes.txt", f"DATABASE_URL={url(THREE)}"
    )
    cli("index")
    (shop / ".env").write_text(f"SEEN_TOKEN={ONE}\nUNSEEN_TOKEN={TWO}\nAPI_HOST=api.acme.io\n")
    cli("scan-env")
    audit = cli.json("creds", "audit")
    assert [
        (one["name"], one["still_in_use"], [(e["session_id"], e["origins"]) for e in one["exposures"]])
        for one in audit["secrets"]
    ] == [
        ("SEEN_TOKEN", True, [(bare.id, ["tool_result"])]),
        ("DATABASE_URL", False, [(read.id, ["file_read"])]),
    ]
    assert audit["secrets"][0]["first_exposed"].startswith("2026-01-05")
    assert audit["never_exposed"] == 1
    assert len(cli.json("creds", "audit", "--since", "2026-02-01")["secrets"]) == 1


def test_a_forgotten_value_is_erased_blocked_and_still_redacted(cli, history, settings, shop):
    history.session(shop).user(f"API_KEY={ONE}")
    (shop / ".env").write_text(f"API_KEY={ONE}\n")
    cli("index")
    name = fingerprint(cli, "API_KEY")
    with reading(settings, VAULT) as db:
        ciphertext = vault.entry(db, name).sealed
    cli("creds", "forget", "--fingerprint", name, "--reason", f"rotated {ONE}")
    assert not any(ciphertext in path.read_bytes() for path in Path(settings.home).iterdir())
    history.session(shop).user(f"again {ONE}\nOTHER_KEY_TOKEN={ONE}")
    cli("index", "--force")
    cli("scan-env")
    assert listed(cli) == {} and not is_stored(settings, ONE)
    (blocked,) = cli.json("creds", "blocked")["blocked"]
    assert (blocked["name"], blocked["reason"]) == ("API_KEY", f"rotated ⟦SECRET:{name}⟧")
    assert cli.json("creds", "fp", name)["status"] == "blocked"
    cli("creds", "unblock", name)
    cli("index", "--force")
    assert values(cli, "API_KEY") == [ONE]


def test_forgetting_a_url_forgets_its_password_and_other_urls_that_hold_it(cli, history):
    history.session().user(f"DATABASE_URL={url(ONE)}\nREPLICA_URL={url(ONE, 'r.acme.io')}\nDB_PASSWORD={ONE}")
    cli("index")
    cli("creds", "forget", "DATABASE_URL")
    history.session().user(f"THIRD_URL={url(ONE, 'third.acme.io')}")
    cli("index")
    assert listed(cli) == {}


def test_forgetting_by_an_ambiguous_name_changes_nothing(cli, history):
    history.session().user(f"API_KEY={ONE}").user(f"API_KEY={TWO}")
    cli("index")
    assert "Choose with --fingerprint" in cli.attempt("creds", "forget", "API_KEY").err
    assert values(cli, "API_KEY") == [TWO, ONE]


def test_a_name_is_enough_to_forget_and_unblock_beside_a_placeholder(cli, history, shop):
    secret = made_up(40)
    history.session(shop).user(f"MAIL_TOKEN={secret}")
    (shop / ".env.example").write_text("MAIL_TOKEN=your-token-here")
    cli("index")
    assert values(cli, "MAIL_TOKEN", "--masked") == ["••••••••", "••••••••"]
    cli("creds", "forget", "MAIL_TOKEN")
    assert values(cli, "MAIL_TOKEN") == ["your-token-here"]
    cli("creds", "unblock", "mail_token")
    cli("index", "--force")
    assert values(cli, "MAIL_TOKEN")[0] == secret


def test_asking_for_a_forgotten_name_says_so(cli, history):
    history.session().user(f"MAIL_TOKEN={made_up(40)}")
    cli("index")
    cli("creds", "forget", "MAIL_TOKEN")
    assert "was forgotten" in cli.attempt("creds", "get", "MAIL_TOKEN").err
