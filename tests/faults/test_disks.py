"""A full disk, a read-only folder, an unreadable transcript and a missing root."""

import ctypes
import os
import random
import shutil
from contextlib import nullcontext
from pathlib import Path

import apsw
import pytest

from sessionmcp.errors import DiskFullError
from sessionmcp.store.archive.schema import INDEX
from sessionmcp.store.database import writing
from tests.support.faults import Forked, attempt_after, limit_files_to, obey_file_modes
from tests.support.stores import assert_in_agreement, everything, files_holding, full_session, session_ids

WRITES = [["index"], ["forget", "ID", "--yes"], ["import", "saved.zip"], ["restore", "saved.zip", "--yes"]]


@pytest.fixture
def first(cli, history):
    session = full_session(history, "quokka")
    cli("index"), cli("backup", "saved.zip")
    return session


def add_bulk(history):
    chance = random.Random(0)
    for number in range(6):
        session = full_session(history, f"walnut{number}")
        for _ in range(40):
            session.assistant(" ".join(f"w{chance.getrandbits(24)}" for _ in range(200)))


def calm_contents(cli, settings, tmp_path):
    """What a run without trouble would make of the folder as it is now."""
    start = shutil.copytree(settings.home, tmp_path / "start")
    cli("index")
    calm = everything(settings)
    shutil.rmtree(settings.home)
    shutil.copytree(start, settings.home)
    return calm


@pytest.mark.parametrize("size", [0, 40_000, 200_000, 600_000])
def test_indexing_resumes_after_writes_fail(cli, settings, history, first, tmp_path, size):
    add_bulk(history)
    calm = calm_contents(cli, settings, tmp_path)
    outcome = attempt_after(limit_files_to(size), "index")
    assert outcome.status == 1 and "disk is full" in outcome.err
    assert first.id[:8] in attempt_after(limit_files_to(size), "search", "quokka").out
    cli("index")
    assert everything(settings) == calm
    assert_in_agreement(settings)
    assert not list(Path(settings.home).glob("*damaged*"))


@pytest.mark.parametrize(
    "words", [*WRITES[1:], ["backup", "saved.zip", "--overwrite"]], ids=lambda words: words[0]
)
def test_no_other_command_does_harm_when_writes_fail(cli, settings, first, home, words):
    before, saved = everything(settings), Path("saved.zip").read_bytes()
    outcome = attempt_after(limit_files_to(50_000), *(word.replace("ID", first.id) for word in words))
    assert outcome.status == 1 and "disk is full" in outcome.err
    cli("index")
    assert everything(settings) == before or (words[0] == "forget" and not files_holding(settings, "quokka"))
    assert Path("saved.zip").read_bytes() == saved and not list(home.glob(".sessionmcp-*"))
    assert_in_agreement(settings)


@pytest.mark.parametrize("is_nested", [False, True])
def test_a_write_that_ends_its_transaction_is_still_explained(settings, is_nested):
    with pytest.raises(DiskFullError), writing(settings, INDEX) as db, db, db if is_nested else nullcontext():
        db.pragma("max_page_count", 1)
        db.execute("INSERT INTO blocks VALUES (1, zeroblob(100000))")


def test_a_disk_that_is_really_full(cli, settings, history, first, tmp_path):
    add_bulk(history)
    calm = calm_contents(cli, settings, tmp_path)

    def on_a_small_disk():
        libc, new_mounts, private_throughout = ctypes.CDLL(None), 0x20000, 0x44000
        # In a namespace of its own, so that the mount ends with this process.
        is_mounted = (
            hasattr(libc, "unshare")
            and libc.unshare(new_mounts) == 0
            and libc.mount(None, b"/", None, private_throughout, None) == 0
            and libc.mount(b"tmpfs", os.fsencode(settings.home), b"tmpfs", 0, b"size=8m,mode=700") == 0
        )
        if not is_mounted:
            return False
        shutil.copytree(tmp_path / "start", settings.home, dirs_exist_ok=True)
        filler = Path(settings.path("filler"))
        for spare in (0, 100_000, 400_000):
            filler.write_bytes(b"")
            filler.write_bytes(bytes(shutil.disk_usage(settings.home).free - spare))
            assert "disk is full" in cli.attempt("index").err
            assert first.id[:8] in cli("search", "quokka")
        assert "may be missing" in cli("backup", "rescued.zip")
        filler.unlink()
        cli("index")
        assert everything(settings) == calm
        assert_in_agreement(settings)
        return True

    if not Forked(on_a_small_disk).result():
        pytest.skip("mounting a tmpfs works only as root on Linux, with the right to mount")


@pytest.mark.parametrize("closed", ["folder", "files", "both"])
@pytest.mark.parametrize("logs", [[], ["-wal"], ["-wal", "-shm"]], ids=["no log", "log", "log and its index"])
def test_a_read_only_folder_answers_and_refuses_clearly(
    cli, settings, history, first, tmp_path, closed, logs
):
    folder, holder = Path(settings.home), apsw.Connection(settings.path("index.db"))
    holder.pragma("user_version")
    first.user("A turn about numbats")
    cli("index")
    # As a killed writer would leave them: the latest turn is only in the log.
    left = shutil.copytree(
        folder, tmp_path / "left", ignore=lambda _, names: [] if "-shm" in logs else ["index.db-shm"]
    )
    holder.close()
    if logs:
        shutil.copytree(left, folder, dirs_exist_ok=True)
    later = history.session().user("Not indexed yet")
    paths = {"folder": [folder], "files": list(folder.iterdir()), "both": [folder, *folder.iterdir()]}[closed]
    for path in paths:
        path.chmod(path.stat().st_mode & 0o500)
    for words, answer in (
        (["search", "numbats"], first.id[:8]),
        (["creds", "list"], "QUOKKA_TOKEN"),
        (["code", "find", "parse"], "parse_quokka"),
        (["backup", "rescued.zip"], "Wrote 1 session"),
    ):
        outcome = attempt_after(obey_file_modes, *words)
        assert answer in outcome.out, outcome.err
    for words in WRITES:
        outcome = attempt_after(obey_file_modes, *(word.replace("ID", first.id) for word in words))
        assert outcome.status == 1 and "writable" in outcome.err and settings.home in outcome.err
    for path in filter(Path.exists, paths):
        path.chmod(path.stat().st_mode | 0o200)
    assert attempt_after(obey_file_modes, "index").status == 0
    assert session_ids(settings) == {first.id, later.id}
    assert_in_agreement(settings)


def test_an_unreadable_transcript_is_named_and_read_later(cli, settings, history, first, tmp_path):
    closed, other = full_session(history, "walnut"), full_session(history, "numbat")
    first.user("One more turn")
    calm = calm_contents(cli, settings, tmp_path)
    closed.path.chmod(0), first.path.chmod(0)
    outcome = attempt_after(obey_file_modes, "index")
    assert outcome.status == 0 and f"{closed.path}: Permission denied" in outcome.out
    assert {first.id, other.id} <= session_ids(settings)
    closed.path.chmod(0o600), first.path.chmod(0o600)
    assert "Cannot read" not in cli("index")
    assert everything(settings) == calm


@pytest.mark.parametrize("mishap", ["missing", "closed"])
def test_a_root_out_of_reach_loses_nothing(cli, configure, history, first, tmp_path, mishap):
    settings = configure("mirror_deletions = true")
    before, projects = everything(settings), history.root / "projects"
    projects.rename(tmp_path / "away") if mishap == "missing" else projects.chmod(0)
    assert attempt_after(obey_file_modes, "index", "--force").status == 0
    assert "Kept 1 session" in attempt_after(obey_file_modes, "prune", "--gone", "--yes").out
    assert everything(settings) == before
    (tmp_path / "away").rename(projects) if mishap == "missing" else projects.chmod(0o700)
    cli("index")
    assert everything(settings) == before
    assert not cli.json("sessions", "--all")["sessions"][0]["transcript_gone"]
