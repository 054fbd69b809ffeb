import json

import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from sessionmcp.errors import UsageError
from sessionmcp.ops.code.implementations import find_implementation
from sessionmcp.render.code.implementations import render_implementations
from sessionmcp.render.style import Style
from tests.code.samples import CHARGE, RETRY, RETRY_RENAMED, write_files


@pytest.fixture
def code(cli, home, project):
    shop = {"billing.py": CHARGE, "net.py": RETRY, "tests/test_net.py": "def retry():\n    pass\n"}
    blog = {
        "pay.ts": "import Stripe from 'stripe'\nexport const takeMoney = () => new Stripe(key).pay()\n",
        "http.go": "package a\nfunc RetryHTTPRequest() { backoff.Wait() }\n",
        "jobs.py": RETRY_RENAMED + '\n\ndef notify():\n    """发送飞书消息。"""\n',
    }
    project("shop", shop)
    project("blog", blog)
    cli("code", "index", home / "code")
    return home / "code"


def mark(home, table):
    text = "\ufeff" + json.dumps(table, indent=1).replace("\n", "\r\n")
    return write_files(home / ".claude" / "knowledge", {"canonical.json": text}) / "canonical.json"


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("retry_with_backoff", "retry_with_backoff"),
        ("retryWithBackoff", "retry_with_backoff"),
        ("have I built retries with backoff?", "retry_with_backoff"),
        ("http request", "RetryHTTPRequest"),
        ("takemoney", "takeMoney"),
        ("charge a card with stripe", "charge_card"),
        ("消息", "notify"),
    ],
)
def test_a_symbol_is_found_by_its_name_or_words(code, names, query, first):
    assert names(query)[0] == first


@pytest.mark.parametrize(
    "words", [("stripe",), ("payments",), ("--capability", "Billing"), ("--capability", "stripe")]
)
def test_a_service_or_purpose_finds_the_functions_that_use_it(code, names, words):
    assert sorted(names(*words)[:2]) == ["charge_card", "takeMoney"]


def test_filters_narrow(code, cli, names):
    assert names("stripe", "--project", "blog") == names("money", "--capability", "payments") == ["takeMoney"]
    assert names("retry", "--capability", "payments") == []
    assert "shop" in cli.attempt("code", "find", "x", "--project", "nowhere").err


def test_a_result_says_where_why_and_how_many(code, cli):
    text = cli("code", "find", "backoff", "--limit", 1)
    assert f"{code}/shop/net.py:1  retry_with_backoff (function)" in text
    assert "> def retry_with_backoff(action, attempts=5)" in text
    assert "matched name has backoff · on disk · 2 copies" in text
    assert text.startswith("Best match for ") and "For more: sessionmcp code find backoff --limit 3" in text


def test_tests_come_last_even_with_the_best_name(code, find):
    assert [one["test"] for one in find("retry")] == [False, False, True]


def test_partial_matches_are_said_to_be_so(code, cli):
    assert "Nothing has every word" in cli("code", "find", "backoff kangaroo")


def test_an_unknown_capability_suggests_near_ones(code, cli):
    outcome = cli.attempt("code", "find", "--capability", "strpie")
    assert (outcome.status, "Did you mean stripe" in outcome.err) == (2, True)
    assert "Near capabilities: stripe" in cli("code", "find", "strpie")


def test_an_empty_answer_says_what_there_is(code, cli):
    assert "stripe (2)" in cli("code", "find", "twilio")


@pytest.mark.parametrize(
    "path", ["~/code/shop/billing.py", "shop/billing.py", "{code}/shop", "shop/billing.py:charge_card"]
)
def test_canonical_code_comes_first(code, home, cli, find, path):
    assert find("stripe")[0]["project"] == "blog"
    file = mark(home, {"Stripe": path.format(code=code)})
    before = file.read_bytes()
    for words in (("stripe",), ("--capability", "payments")):
        assert [(one["project"], one["canonical"]) for one in find(*words)] == [
            ("shop", True),
            ("blog", False),
        ]
    assert cli.json("code", "dup")["capabilities"][0]["places"][0]["canonical"]
    assert "## Canonical implementations" in cli("code", "map")
    cli("code", "index")
    assert file.read_bytes() == before


def test_a_canonical_key_need_not_be_a_known_capability(code, home, find, monkeypatch):
    mark(home, {"resilience": "shop/net.py"})
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "other"))
    for words in (("resilience",), ("--capability", "resilience")):
        assert [one["path"] for one in find(*words)] == [f"{code}/shop/net.py"]


@pytest.mark.parametrize("text", ["{", "[]", '{"stripe": 1}'])
def test_a_broken_canonical_file_is_named(cli, home, text):
    write_files(home / ".claude" / "knowledge", {"canonical.json": text})
    assert "canonical.json" in cli.attempt("code", "find", "x").err


def test_show_takes_a_path_a_line_or_a_name(code, cli):
    function = "def describe(order):\n    return order.name\n"
    assert cli("code", "show", "billing.py") == CHARGE
    for target in ("billing.py:9", "shop/billing.py:describe", "describe"):
        assert cli("code", "show", target) == function
    assert cli.json("code", "show", "billing.py")["imports"] == ["stripe"]
    assert "has lines 1 to 9" in cli.attempt("code", "show", "billing.py:99").err


def test_the_map_lists_capabilities_and_projects_as_text(code, cli, project):
    cli("code", "index", project("<b>odd*", {"a`b.py": CHARGE}))
    text = cli("code", "map")
    assert f"### payments\n\n- **stripe**\n  - `` {code}/<b>odd*/a`b.py:4 `` `charge_card`" in text
    assert "### \\<b\\>odd\\*" in text
    assert "blog" not in cli("code", "map", "--project", "shop")


def test_a_model_s_answer_stays_within_its_budget(cli, project, settings):
    body = "".join(f"    step_{number}()\n" for number in range(3000))
    cli("code", "index", project("big", {f"{name}.py": f"def huge():\n{body}" for name in "abcdefgh"}))
    text = render_implementations(
        find_implementation(settings, "huge", show_code=True), Style(for_model=True)
    )
    assert len(text) < 40_000
    assert "more lines" in text


@examples(max_examples=60)
@given(query=st.text(max_size=20) | st.text('"*:()-^%_\\ aé字', max_size=8))
def test_no_query_is_a_syntax_error(code, settings, query):
    assert render_implementations(find_implementation(settings, query), Style())


def test_arguments_are_checked(settings):
    for arguments in ({"limit": 0}, {"query": "x" * 2000}):
        with pytest.raises(UsageError):
            find_implementation(settings, **arguments)


def test_code_that_uses_a_service_comes_before_code_that_only_names_it(cli, project, names):
    cli("code", "index", project("shop", {"a.py": CHARGE, "b.py": "class PaymentRequired:\n    pass\n"}))
    assert names("payments") == ["charge_card", "PaymentRequired"]


def test_most_words_in_a_name_beat_all_words_in_a_body(cli, project, names):
    cli(
        "code",
        "index",
        project("shop", {"a.py": RETRY, "b.py": "def go():\n    retry(exponential, backoff)\n"}),
    )
    assert names("retry with exponential backoff") == ["retry_with_backoff", "go"]


def test_many_earlier_versions_of_a_file_crowd_out_nothing(cli, history, names):
    for number in range(130):
        history.session().wait(minutes=number).write(
            "/code/shop/a.py", f"def retry_it():\n    return {number}\n"
        )
    history.session().write("/code/shop/b.py", RETRY)
    cli("index")
    assert names("retry") == ["retry_it", "retry_with_backoff"]


def test_tests_within_a_rust_file_come_last(cli, project, names):
    cli(
        "code",
        "index",
        project("shop", {"lib.rs": "fn parse_all() {}\n#[cfg(test)]\nmod tests { fn parse() {} }\n"}),
    )
    assert names("parse") == ["parse_all", "parse"]


def test_the_best_match_is_found_among_hundreds(cli, project, names):
    crowd = "".join(f"def step{number}():\n    show(date, format)\n" for number in range(300))
    cli("code", "index", project("shop", {"a.py": f"{crowd}def date_format():\n    pass\n{crowd}"}))
    assert names("format date")[0] == "date_format"


def test_a_word_may_name_the_project_or_a_folder(history, cli):
    for number, path in enumerate(["/code/kitchen/app.py", "/code/pomodoro/app.py", "/code/gym/laps/app.py"]):
        session = history.session("/".join(path.split("/")[:3])).user("add it")
        session.write(path, f"def start_timer():\n    return {number}\n")
    cli("index")
    for word, project in (("pomodoro", "pomodoro"), ("laps", "gym")):
        answer = cli.json("code", "find", word, "timer")
        assert not answer["partial"]
        assert [found["project"] for found in answer["results"]] == [project]
        assert f"path has {word}" in answer["results"][0]["why"]


def test_a_canonical_mark_says_what_it_is_for(history, home, cli):
    history.session().user("add it").write("/code/shop/pay.py", "def send_text():\n    return 1\n")
    write_files(home / ".claude" / "knowledge", {"canonical.json": '{"payments": "shop/pay.py"}'})
    cli("index")
    assert "send_text (function) canonical for payments" in cli("code", "find", "send_text")


@pytest.fixture
def few_candidates(monkeypatch):
    """With `--limit 1`, four matches are as many as hundreds are in a large index."""
    monkeypatch.setattr("sessionmcp.ops.code.ranking._LEAST_CANDIDATES", 1)
    monkeypatch.setattr("sessionmcp.ops.code.ranking._WEAK_MATCHES_RANKED", 1)


@pytest.mark.parametrize("word", ["ledger", "flush", "journal"], ids=["name", "body", "path"])
def test_other_projects_do_not_crowd_out_the_one_asked_for(cli, home, project, find, few_candidates, word):
    def files(count):
        return {
            f"journal/{count}/{n}.py": f"def ledger{count}_{n}_ledger():\n    flush()\n" for n in range(count)
        }

    project("big", files(12))
    project("small", files(1))
    cli("code", "index", home / "code")
    assert [one["project"] for one in find(word, "--project", "small", "--limit", 1)] == ["small"]


def test_hidden_code_does_not_crowd_out_a_match_in_a_body(cli, history, configure, names, few_candidates):
    hidden = "".join(f"def diary{number}():\n    flush()\n" for number in range(12))
    history.session().write("/code/diary/a.py", hidden).title("private")
    cli("index")
    history.session().write("/code/shop/a.py", "def close():\n    flush()\n")
    configure('private_titles = ["private"]')
    cli("index")
    assert names("flush", "--limit", 1) == ["close"]


def test_among_very_many_uses_the_named_and_the_canonical_still_lead(
    cli, home, project, names, few_candidates
):
    long = "".join(f"def job{number}():\n" + "    stripe.run()\n" * 25 for number in range(12))
    short = "import stripe\ndef {}():\n    stripe.run()\n".format
    files = {"a.py": f"import stripe\n{long}", "b.py": short("stripe_refund"), "core/c.py": short("pay")}
    cli("code", "index", project("shop", files))
    assert names("--capability", "stripe", "--limit", 1)[0].startswith("job")
    assert names("stripe", "--limit", 1) == ["stripe_refund"]
    assert names("refund", "--capability", "stripe", "--limit", 1) == ["stripe_refund"]
    mark(home, {"stripe": "shop/core"})
    assert names("stripe", "--limit", 1) == names("--capability", "stripe", "--limit", 1) == ["pay"]


def test_a_project_s_new_code_is_found_by_a_process_that_asked_before(code, cli, names):
    assert names("refund", "--project", "shop") == []
    write_files(code / "shop", {"refunds.py": "def refund():\n    pass\n"})
    cli("code", "index")
    assert names("refund", "--project", "shop") == ["refund"]


def test_a_canonical_method_leads_its_own_file_and_marks_no_namesake(cli, home, project, find):
    code = "import stripe\n" + "".join(f"def stripe_job{n}():\n    stripe.run()\n" for n in range(5))
    code += "".join(f"class {name}:\n    def pay(self):\n        stripe.run()\n" for name in ("Old", "New"))
    cli("code", "index", project("shop", {"a.py": code}))
    mark(home, {"stripe": "shop/a.py:New.pay"})
    first, *others = find("stripe")
    assert (first["owner"], first["name"], first["canonical"]) == ("New", "pay", True)
    assert not any(one["canonical"] for one in others)


@pytest.mark.parametrize("query", ["Matrix.invert", "Matrix::invert"])
def test_a_qualified_name_finds_that_method_first(cli, project, names, query):
    code = "class Matrix:\n    def invert(self):\n        pass\n\ndef invert_matrix_node():\n    pass\n"
    cli("code", "index", project("shop", {"a.py": code}))
    assert names(query)[0] == "invert"


@pytest.mark.parametrize("query", ["imap", "browser automation"])
def test_a_known_capability_that_is_not_in_use_is_not_taken_for_a_typo(code, cli, query):
    assert cli.json("code", "find", query)["suggestions"] == []
