"""Secrets that only the command or question before them gives away."""

import pytest

from sessionmcp.model import MARKER_OPEN
from tests.support.fake_secrets import fake

PRINTED = [
    ("openssl rand -hex 32", "{}", "{hex:64}", "generated_secret"),
    ("python3 -c 'import secrets; print(secrets.token_hex(20))'", "{}", "{hex:40}", "generated_secret"),
    ("gh auth token", "{}", "{hex:40}", "GITHUB_TOKEN"),
    ("heroku auth:token", "{}", "{uuid}", "heroku_token"),
    ("cd app && echo $MAPS_API_KEY", "{}", "{hex:32}", "MAPS_API_KEY"),
    ('echo "using ${SMTP_PASS}"', "using {}", "{pw}", "SMTP_PASS"),
    ('echo "$DB_USER:$DB_PASSWORD@$DB_HOST"', "shop2024:{}@db.internal", "{b62:12}", "DB_PASSWORD"),
    ("echo $APP_ID $APP_SECRET $REGION", "1024 {} north", "{hex:32}", "APP_SECRET"),
    ("docker exec db printenv DB_PASSWORD", "{}", "{pw}", "DB_PASSWORD"),
    ("ls; cat ~/.vault-token 2>/dev/null", "README.md\nsrc\n{}", "{uuid}", "vault-token"),
    (
        "aws secretsmanager get-secret-value --secret-id prod/db --output text",
        "{}",
        "{pw}",
        "prod_db_secret",
    ),
    ("aws ssm get-parameter --name /mq/pass --with-decryption", '{{\n "Value": "{}",\n}}', "{pw}", "mq_pass"),
    ("kubectl get secret g -o jsonpath='{.data.admin-password}' | base64 -d", "{}", "{pw}", "admin_password"),
    ("op read 'op://Work/Billing/password'", "{}", "{pw}", "Billing_password"),
    ("security find-generic-password -s wiki -w", "{}", "{pw}", "wiki_password"),
    ('echo "new: $(openssl rand -hex 20)"', "new: {}", "{hex:40}", "generated_secret"),
    ("curl -s localhost/login | jq -r .data.access_token", "{}", "{uuid}", "access_token"),
    ("grep ^MQ_PASSWORD= .env | cut -d= -f2", "{}", "{pw}", "MQ_PASSWORD"),
    ("pass show work/vpn", "{}\nuser: kim", "{pw}", "work_vpn_password"),
    ("terraform output -raw cache_password", "{}", "{pw}", "cache_password"),
]
ORDINARY = [
    ("git rev-parse HEAD # before the token change", "{hex:40}"),
    ("echo $API_KEY | sha256sum", "{hex:64}"),
    ('echo "$DB_USER $DB_PASSWORD"', "shop2024 "),
    ("echo ${#API_KEY}", "1024"),
    ("echo $PWD", "shop2024"),
    ("echo ${DB_PASSWORD:-unset}", "unset"),
    ("echo $SSH_KEY", "/home/me/.ssh/id_ed25519"),
    ("openssl rand -hex 32 > secret.txt; git rev-parse HEAD", "{hex:40}"),
    ("kubectl get secret db -o jsonpath='{.data.username}' | base64 -d", "shop2024"),
    ("kubectl get secrets -o name", "secret/shop2024"),
    ("openssl rand -hex 4", "{hex:8}"),
    ("cat token.py", "{hex:40}"),
    ("gh auth token", "no oauth token found for github.com"),
]
ANSWERED = [
    ("What is the staging database password?", "{}", "{pw}", "staging_database_password"),
    ("I need your Heroku API key to go on.", "sure, {} thanks", "{uuid}", "heroku_api_key"),
    ("Please provide:\n\n1. The host\n2. The FTP password", "ftp2.corp.net\n{}", "{pw}", "ftp_password"),
    ("It wants the VPN password. Can you send it?", "{}", "山水{digit:4}", "vpn_password"),
    ("What is the wifi password?", "{}", "purple monkey {letters:7}", "wifi_password"),
    ("What is the sudo password?", '"{}"', "my dog has {letters:6}", "sudo_password"),
    ("请提供 MySQL 的密码。", "用{}试试", "{letters:5}_{digit:4}", "mysql_password"),
]
NOT_ANSWERED = [
    ("What is the sudo password?", "skip"),
    ("What is the sudo password?", "it's in .env.local, see DB_PASSWORD_2"),
    ("The token is refreshed now. Which commit should I tag?", "{hex:40}"),
    ("Let me know if the token refresh works.", "revert {hex:40}"),
    ("What is the sudo password?", "let me look it up"),
    ("What is the sudo password?", "no idea sorry"),
    ("What is the password policy?", "strict"),
    ("I need the password to go on.", "use port 5432 and postgres16"),
    ("What is the idempotency key?", "{uuid}"),
]


def stored(cli, session):
    return "\n".join(message["text"] for message in cli.json("session", session.id)["messages"])


def index_line_by_line(cli, sessions):
    lines = {session.path: session.path.read_bytes().splitlines(keepends=True) for session in sessions}
    for count in range(1, max(map(len, lines.values())) + 1):
        for path, whole in lines.items():
            path.write_bytes(b"".join(whole[:count]))
        cli("index")


@pytest.mark.parametrize("in_appends", [False, True])
def test_a_printed_or_requested_secret_moves_to_the_vault(history, cli, in_appends):
    cases = []
    for seed, (before, after, shape, name) in enumerate(PRINTED + ANSWERED):
        value, session = fake(shape, seed), history.session().user("Set it up")
        if seed < len(PRINTED):
            session.bash(before, after.format(value))
        else:
            session.assistant(before).user(after.format(value))
        cases.append((session, value, name, after))
    index_line_by_line(cli, [case[0] for case in cases]) if in_appends else cli("index")
    for session, value, name, after in cases:
        text = stored(cli, session)
        assert value not in text
        assert after.format(MARKER_OPEN).partition(MARKER_OPEN)[0] + MARKER_OPEN in text
        assert value in cli("creds", "get", name)
    cli("verify-redaction")


def test_ordinary_output_and_answers_stay_readable(history, cli):
    sessions = [history.session().user("Look") for _ in ORDINARY + NOT_ANSWERED]
    for session, (command, output) in zip(sessions, ORDINARY, strict=False):
        session.bash(command, fake(output))
    for session, (question, answer) in zip(sessions[len(ORDINARY) :], NOT_ANSWERED, strict=True):
        session.assistant(question).user(fake(answer))
    cli("index")
    assert [text for session in sessions if MARKER_OPEN in (text := stored(cli, session))] == []


def test_a_request_is_answered_once(history, cli):
    commit = fake("{hex:40}")
    session = history.session().user("Deploy").assistant("Please paste the token.").user("later").user(commit)
    index_line_by_line(cli, [session])
    assert commit in stored(cli, session)


def test_a_form_can_ask_too(history, cli):
    password, question = fake("{pw}"), "Which password does the Redis server use?"
    session = history.session().user("Connect")
    asked = {"questions": [{"question": question}]}
    session.tool("AskUserQuestion", asked, "answered", details={"answers": {question: password}})
    index_line_by_line(cli, [session])
    assert f"{question} → {MARKER_OPEN}" in stored(cli, session)
    assert password in cli("creds", "get", "password")


def test_a_file_named_like_a_secret_gives_one(history, cli):
    read, written = fake("{uuid}", 1), fake("{uuid}", 2)
    session = history.session().user(f"Try {read}")
    session.read("/run/secrets/smtp", f"{read}\n")
    session.write("/code/shop/db_password.txt", f"{written}\n")
    cli("index")
    assert read not in stored(cli, session)
    assert written not in stored(cli, session)
    assert written in cli("creds", "get", "db_password")
    cli("verify-redaction")
