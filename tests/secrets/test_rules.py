"""Every rule against its own examples, and every token format in the places where tokens turn up."""

import json

import pytest

from sessionmcp.secrets.detector import Detector
from sessionmcp.secrets.guessing import guesses
from sessionmcp.secrets.rules.catalog import RULES
from sessionmcp.secrets.rules.formats import FORMATS
from tests.support.fake_secrets import example, fake, secret_spans

SEEDS = range(4)
SURROUNDINGS = (
    "{}",
    "a {}.",
    '"{}"',
    "`{}`",
    "({})",
    "是{}，",
    r"one\n{}\ntwo",
    "q%3D{}&a",
    "a\0{}\0b",
    "12\t{}",
)


@pytest.fixture(scope="module")
def detector():
    return Detector()


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_a_rule_finds_and_spares_its_examples(detector, rule):
    assert rule.finds and rule.spares
    for template in rule.finds + rule.spares:
        for seed in SEEDS:
            text, secrets, settings = example(template, seed)
            findings = detector.find(text)
            assert secret_spans(findings) == secrets, text
            assert [finding[:2] for finding in findings if finding.role == "setting"] == settings, text


@pytest.mark.parametrize("template", guesses.FINDS + guesses.SPARES)
def test_guesses_find_and_spare_their_examples(detector, template):
    for seed in SEEDS:
        text, secrets, _ = example(template, seed)
        assert secret_spans(detector.find(text)) == secrets, text


def test_rule_ids_are_unique():
    assert len({rule.id for rule in RULES}) == len(RULES)


def test_at_least_eighty_providers_have_a_format():
    assert len({form.service for form in FORMATS}) >= 80


@pytest.mark.parametrize("form", FORMATS, ids=lambda form: form.id)
def test_a_token_is_found_whole_and_named_wherever_it_stands(detector, form):
    token = fake(form.sample)
    for surrounding in SURROUNDINGS:
        text = surrounding.format(token)
        (finding,) = detector.find(text)
        assert text[finding.start : finding.end] == token, text
        assert (finding.rule, finding.name, finding.confident) == (form.id, form.name, True), text


@pytest.mark.parametrize("depth", range(4))
def test_json_may_be_escaped_several_times(detector, depth):
    password = fake("{pw}")
    text = json.dumps({"password": password, "user": "bob"})
    for _ in range(depth):
        text = json.dumps({"body": text})
    assert [text[start:end] for start, end in secret_spans(detector.find(text))] == [password]
