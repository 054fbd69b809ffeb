import subprocess
import sys
from pathlib import Path

import pytest

from sessionmcp.background import writer_is_running
from sessionmcp.errors import SessionMcpError
from sessionmcp.ingest import embedding
from sessionmcp.semantic import files
from sessionmcp.store.archive.blocks import read_texts
from sessionmcp.store.archive.schema import open_archive
from sessionmcp.store.database import rows


def vectors(settings):
    """By the text that each was made from."""
    with open_archive(settings) as db:
        forms = dict(rows(db, "SELECT * FROM vectors WHERE length(data)"))
        return {text: forms[id] for id, text in read_texts(db, forms).items()}


def run_background_writer():
    command = [sys.executable, "-m", "sessionmcp.ingest.detached"]
    subprocess.run(command, stdin=subprocess.DEVNULL, check=True, timeout=300)


@pytest.fixture
def while_the_model_runs(model, monkeypatch):
    """Have something happen once, as the text is embedded that holds `cue`."""
    from sessionmcp.semantic.encoder import Encoder

    def arrange(cue, action):
        actions, original = [action], Encoder.stored_form

        def stored_form(self, text):
            if cue in text and actions:
                actions.pop()()
            return original(self, text)

        monkeypatch.setattr(Encoder, "stored_form", stored_form)

    return arrange


def test_embeds_titles_prompts_and_final_replies_once(history, model, cli):
    session = history.session().user("fix it").assistant("let me look").bash("ls", "a.py").assistant("fixed")
    session.user("test it").assistant("running them").bash("pytest", "1 passed").title("A fix")
    cli("index")
    assert cli.json("embed")["sessions_covered"] == 1
    assert vectors(model).keys() == {"A fix", "fix it", "fixed", "test it"}
    assert cli.json("embed")["messages_embedded"] == 0
    session.assistant("all pass").title("A tested fix")
    cli("index")
    assert cli.json("embed")["messages_embedded"] == 2
    assert vectors(model).keys() == {"A tested fix", "fix it", "fixed", "test it", "all pass"}


def test_an_interrupted_run_resumes(history, model, cli, while_the_model_runs):
    session = history.session()
    for index in range(60):
        session.user(f"prompt {index}")
    cli("index")
    while_the_model_runs("prompt 55", sys.exit)
    cli.attempt("embed")
    done = len(vectors(model))
    assert 0 < done < 60
    assert "covers 0 of 1" in cli("search", "prompt")
    assert cli.json("embed")["messages_embedded"] == 60 - done


def test_forgetting_erases_the_vectors(work, model, cli):
    cli("index"), cli("embed")
    form = vectors(model)["The battery is flat, so replace it."]
    cli("forget", work["cars"], "--yes")
    assert len(vectors(model)) == 4
    assert not any(form in path.read_bytes() for path in Path(model.home).glob("index.db*"))


def test_a_rescrub_replaces_the_vector(history, model, cli, configure):
    history.session().user("the parcel is plum-4471").assistant("noted")
    cli("index"), cli("embed")
    form = vectors(model)["the parcel is plum-4471"]
    configure("semantic = true\nsecret_patterns = ['plum-\\d+']")
    cli("index")
    assert not any(form in path.read_bytes() for path in Path(model.home).glob("index.db*"))
    cli("embed")
    assert len(vectors(model)) == 2 and form not in vectors(model).values()


def test_text_scrubbed_while_the_model_runs_leaves_no_vector(
    history, model, cli, configure, while_the_model_runs
):
    from sessionmcp.semantic.encoder import load_encoder

    history.session().user("the parcel is plum-4471").assistant("noted")
    cli("index")
    form = load_encoder(model).stored_form("the parcel is plum-4471")

    def scrub():
        assert not writer_is_running(model)
        configure("semantic = true\nsecret_patterns = ['plum-\\d+']")
        cli("index")

    while_the_model_runs("plum", scrub)
    assert cli.json("embed")["sessions_covered"] == 1
    assert form not in vectors(model).values()


def test_a_session_forgotten_while_the_model_runs_leaves_no_vector(work, model, cli, while_the_model_runs):
    cli("index")
    while_the_model_runs("battery", lambda: cli("forget", work["cars"], "--yes"))
    assert cli.json("embed")["sessions_covered"] == 2
    assert len(vectors(model)) == 4


def test_the_background_writer_embeds_unless_another_does(work, model):
    with embedding.embedder_turn(model, wait=True):
        run_background_writer()
    assert vectors(model) == {}
    run_background_writer()
    assert len(vectors(model)) == 6


def test_the_background_writer_downloads_nothing(work, configure):
    settings = configure("semantic = true")
    run_background_writer()
    assert not Path(settings.path(files.MODEL_FOLDER)).exists()


def test_embed_replaces_a_damaged_file_with_a_private_one(work, model, cli):
    cli("index")
    path = Path(files.model_path(model, files.VOCABULARY))
    path.write_text("torn")
    assert cli.json("embed")["downloaded"]
    assert path.stat().st_mode & 0o777 == 0o600 and not files.unsound_files(model)


def test_a_download_that_is_not_the_expected_file_is_refused(model, tmp_path, monkeypatch):
    (tmp_path / "other").write_text("something else")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: str(tmp_path / "other"))
    with pytest.raises(SessionMcpError, match="not the expected file"):
        files.download(model, files.WEIGHTS)
    assert not files.unsound_files(model)
