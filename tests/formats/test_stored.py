"""Archives that earlier releases wrote. `make_fixture.py` adds one."""

import json
import zipfile
from pathlib import Path

import pytest

from tests.formats.make_fixture import IDS, MASTER_KEY, STORED, step_digests, write_history
from tests.support.faults import attempt_after, limit_files_to, obey_file_modes
from tests.support.stores import archived, assert_in_agreement, session_ids, token, written_code

FIXTURES = sorted(STORED.glob("*.zip"))


def unpack(fixture, settings, mode=0o600):
    settings.create_home()
    with zipfile.ZipFile(fixture) as stored:
        for name in set(stored.namelist()) - {"manifest.json"}:
            Path(stored.extract(name, settings.home)).chmod(mode)


def test_released_steps_are_unchanged_and_the_latest_have_a_fixture():
    """A store that has run a step will never run it again. To change a table, add a step."""
    today, released = step_digests(), [json.loads(path.with_suffix(".json").read_text()) for path in FIXTURES]
    for digests in released:
        assert {file: today[file][: len(steps)] for file, steps in digests.items()} == digests
    assert today in released


@pytest.mark.parametrize("way", ["data folder", "restore", "import"])
@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_every_part_of_a_stored_archive_opens(cli, settings, history, fixture, way):
    Path("key").write_text(MASTER_KEY)
    if way == "import":
        cli("import", fixture, "--credentials", "key")
    else:
        if way == "restore":
            cli("restore", fixture)
        else:
            unpack(fixture, settings)
        cli("creds", "import-key", "key")
    cli("index")
    assert session_ids(settings) == {IDS["walnut"], IDS["numbat"]}
    assert cli.json("search", "退款")["hits"][0]["session_id"] == IDS["walnut"]
    assert "walnut is fine" in cli("session", f"{IDS['walnut']}/a1b2c3")
    assert "https://example.com/shop/pull/7" in cli("digest", IDS["walnut"])
    assert "parse_numbat" in cli("code", "find", "parse numbat")
    assert token("walnut") in cli("creds", "get", "WALNUT_TOKEN")
    assert "NUMBAT_TOKEN" not in cli("creds", "list")
    cli("verify-redaction")
    assert_in_agreement(settings)
    if way != "import":
        # The keys of messages and the tombstones still mean the same: the transcripts add nothing.
        before = archived(settings), written_code(settings)
        write_history(history)
        cli("index")
        assert (archived(settings), written_code(settings)) == before
        assert "rotated" in cli("creds", "blocked") and "NUMBAT_TOKEN" not in cli("creds", "list")


@pytest.mark.parametrize("trouble", ["read-only", "full"])
def test_an_earlier_format_answers_where_it_cannot_be_migrated(cli, settings, trouble):
    unpack(FIXTURES[0], settings, 0o400 if trouble == "read-only" else 0o600)
    restrict = obey_file_modes if trouble == "read-only" else limit_files_to(40_000)
    Path(settings.home).chmod(0o500 if trouble == "read-only" else 0o700)
    before = Path(settings.path("code.db")).read_bytes()
    questions = [(["code", "find", "parse numbat"], "parse_numbat"), (["stats"], "symbols")]
    for words, answer in questions + [(["backup", "rescued.zip"], "Wrote 2")] * (trouble == "read-only"):
        outcome = attempt_after(restrict, *words)
        assert answer in outcome.out, outcome.err
    assert Path(settings.path("code.db")).read_bytes() == before
