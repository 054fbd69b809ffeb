import ast
import json
import os
import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.redaction.cases import batches, is_wrong, load
from sessionmcp.secrets.detector import Detector
from sessionmcp.secrets.rules.catalog import RULES
from sessionmcp.text.clip import head_and_tail
from tests.support.fake_secrets import example, fake, secret_spans, with_markers

CASES = [case for batch in batches() for case in load(batch, seeds=1)][::2]
TEXTS = [case.text for case in CASES[::4]]
TEXTS += [example(template).text for rule in RULES for template in rule.finds + rule.spares]


@pytest.fixture(scope="module")
def detector():
    return Detector()


def described(detector, template, path=""):
    return [(f.name, f.service, f.role, f.confident) for f in detector.find(fake(template), path)]


def test_the_labelled_cases_stay_within_the_targets(detector):
    """The detector was fitted to most of them, so this only shows that nothing has regressed."""
    wrong = [case for case in CASES if is_wrong(case, secret_spans(detector.find(case.text, case.path)))]
    secrets = sum(bool(case.secrets) for case in CASES)
    assert sum(bool(case.secrets) for case in wrong) <= secrets * 0.015
    assert sum(not case.secrets for case in wrong) <= (len(CASES) - secrets) * 0.05


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("try sk-ant-api03-{url:95}", ("ANTHROPIC_API_KEY", "anthropic", "secret", True)),
        ("LLM_KEY=sk-ant-api03-{url:95}", ("LLM_KEY", "anthropic", "secret", True)),
        ("x-api-key: sk-ant-api03-{url:95}", ("ANTHROPIC_API_KEY", "anthropic", "secret", True)),
        ("Authorization: Bearer ghp_{b62:36}", ("GITHUB_TOKEN", "github", "secret", True)),
        ("DEEPSEEK_API_KEY=sk-{hex:32}", ("DEEPSEEK_API_KEY", "deepseek", "secret", True)),
        ("- name: CI_TOKEN\n  value: ghp_{b62:36}", ("CI_TOKEN", "github", "secret", True)),
        ("POSTGRES_PASSWORD=postgres", ("POSTGRES_PASSWORD", "postgres", "secret", False)),
        ("REDIS_HOST=cache.internal", ("REDIS_HOST", "redis", "setting", True)),
        ("here is my groq key {b62:40}", ("GROQ_KEY", "groq", "secret", True)),
        ("KEY = 'maple-river-1414'", ("KEY", "", "secret", True)),
        ("[[ $API_TOKEN != X{b62:20} ]]", ("API_TOKEN", "", "secret", True)),
        ("got {jwt}", ("JWT", "jwt", "secret", False)),
    ],
)
def test_a_finding_says_what_it_is(detector, template, expected):
    assert described(detector, template) == [expected]


def test_a_passphrase_in_a_diff_is_recorded_whole(detector):
    (finding,) = detector.find("-psk=pingüino azul")
    assert (finding.start, finding.end, finding.name) == (5, 18, "psk")


def test_a_connection_url_is_a_setting_around_its_password(detector):
    assert described(detector, "REPORTS_URL=mysql://etl:{b62:16}@db.internal/dw") == [
        ("REPORTS_URL", "mysql", "setting", True),
        ("REPORTS_URL_PASSWORD", "mysql", "secret", True),
    ]


@pytest.mark.parametrize("path", ["/app/tests/test_login.py", "/app/login.spec.ts", "/app/.env.example"])
def test_values_in_tests_and_templates_are_redacted_but_not_wanted(detector, path):
    assert described(detector, 'password = "{b62:16}"', path) == [("password", "", "secret", False)]


def test_a_bare_word_is_a_variable_in_code_and_a_value_elsewhere(detector):
    assert not detector.find("password = swordfish", "/app/db.py")
    assert detector.find("password = swordfish", "/app/db.ini")


@pytest.mark.parametrize("ascii_only", [False, True])
def test_what_is_found_in_a_text_is_found_inside_a_json_string(detector, ascii_only):
    for text in TEXTS:
        wrapped = json.dumps({"output": f"😀\n{text}\n"}, ensure_ascii=ascii_only)
        redacted = with_markers(wrapped, detector.find(wrapped))
        assert not secret_spans(detector.find(json.loads(redacted)["output"])), text


def test_leaving_out_guesses_loses_nothing_that_the_vault_records(detector):
    sure = Detector(guessing=False)
    for text in TEXTS:
        wanted = {finding for finding in detector.find(text) if finding.confident}
        assert wanted <= set(sure.find(text)), text


def test_redacted_python_still_parses(detector):
    for case in CASES:
        # A marker is not ASCII, which Python, unlike tree-sitter, demands of a bytes literal.
        if case.path.endswith(".py") and not re.search(r"""\bb["']""", case.text):
            try:
                ast.parse(case.text.strip())
            except SyntaxError:
                continue
            ast.parse(with_markers(case.text, detector.find(case.text, case.path)).strip())


def test_redacted_text_yields_nothing_more(detector):
    for text in TEXTS:
        redacted = with_markers(text, detector.find(text))
        assert not secret_spans(detector.find(redacted)), redacted


def test_clipping_redacted_text_yields_nothing_more(detector):
    whole = "\n\n\n\n".join(with_markers(text, detector.find(text)) for text in TEXTS[::2])
    for start in range(0, len(whole), 211):
        part = whole[start:].partition("\n\n\n\n")[2][:1500].rpartition("\n\n\n\n")[0]
        clipped = head_and_tail(with_markers(part, detector.find(part)), 300 + start % 97)
        # With less to go on, a guess may come out otherwise. The verifier only lists it as suspicious.
        assert not secret_spans(found for found in detector.find(clipped) if found.rule != "guess"), clipped


def test_texts_joined_by_nul_give_what_they_give_alone(detector):
    expected, offset = [], 0
    for text in TEXTS:
        expected += [f._replace(start=f.start + offset, end=f.end + offset) for f in detector.find(text)]
        offset += len(text) + 1
    joined = "\0".join(TEXTS)
    differing = set(detector.find(joined)) ^ set(expected)
    assert not [(finding.rule, joined[finding.start - 30 : finding.end + 9]) for finding in differing]


FRAGMENTS = st.builds(
    lambda text, start, length: text[start % len(text) :][:length],
    st.sampled_from(TEXTS),
    st.sampled_from([0, 0, 0, 3, 7, 12, 20]),
    st.integers(1, 120),
)


@settings(max_examples=400)
@given(st.lists(FRAGMENTS | st.sampled_from("\0\n \"'\\=:é密\ud800"), max_size=8).map("".join))
def test_findings_are_ordered_disjoint_and_within_one_text(detector, text):
    spans = secret_spans(detector.find(text))
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(0 <= start < end <= len(text) and "\0" not in text[start:end] for start, end in spans)


@pytest.mark.parametrize(
    "unit",
    [
        "a",
        "password=",
        'password="',
        "token=a1",
        "eyJ",
        "sk-",
        "://a:",
        "密码",
        "| key ",
        "Cookie: a=b;",
        "key,",
        "a1B2c3D4e5F6g7H8i9J0k.",
        "pass Maple2024 ",
        "key abcd ",
        "https://a/hook/",
        "secret '\\''",
        'pin "a""',
        "admin a:b@",
        "Maple24!",
    ],
)
def test_time_grows_in_step_with_repetitive_input(detector, unit):
    def seconds(size):
        text = unit * (size // len(unit))
        started = time.process_time()
        detector.find(text)
        return time.process_time() - started

    assert seconds(40_000) < 24 * seconds(5_000) + 0.05


@pytest.mark.parametrize("unit", ["password ", "密码", "token=a1 ", "key: a, ", "Cookie: a=b;"])
def test_a_flood_of_cues_is_removed_unread_with_the_secrets_in_it(detector, unit):
    inside, after = fake("{b62:9}!7", 1), fake("{b62:9}!7", 2)
    text = f"It began well.\n{unit * 9000}\npassword={inside}\n{unit * 9000}\npassword={after}\nThe end."
    findings = detector.find(text)
    redacted = with_markers(text, findings)
    assert "flood" in {finding.rule for finding in findings}
    assert inside not in redacted and after not in redacted
    assert redacted.startswith("It began well.") and redacted.endswith("The end.")
    assert not secret_spans(detector.find(redacted))


def test_a_long_text_with_many_cues_among_its_words_is_no_flood(detector):
    assert not detector.find("Send the password form again, and check the answer.\n" * 9000)


def test_a_long_list_of_numbered_names_is_no_flood(detector):
    assert not detector.find("".join(f"sample{number}\n" for number in range(1000, 16_000)))


def test_a_huge_value_is_removed_whole(detector):
    text = "API_KEY=" + fake("{b62:1000}") * 20_000
    assert secret_spans(detector.find(text)) == [(8, len(text))]


def test_a_detector_works_after_a_fork(detector):
    if (child := os.fork()) == 0:
        os._exit(len(detector.find(fake("ghp_{b62:36} and ghp_{b62:36}"))))
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 2


def test_a_password_that_only_starts_like_a_variable_is_removed(detector):
    text, secrets, _ = example("curl -u 'bob:«$Money@home»' https://ci.corp.io")
    assert secret_spans(detector.find(text)) == secrets
    assert detector.find('sqlplus -s "$DB_USER/$DB_PASS@$TNS" @month_end.sql') == []
