"""Each rival is written last, since a tie goes to the later session."""

import pytest

from sessionmcp.ops.search import partial_matches

PADDING = "lorem ipsum dolor sit amet\n" * 40


def chat(history, *texts, **options):
    session = history.session(**options)
    for index, text in enumerate(texts):
        (session.assistant if index % 2 else session.user)(text)
    return session.id


def test_words_in_neighbouring_messages_beat_words_far_apart(history, ranked):
    wanted = chat(history, "the webhook times out", "so I added retries", "a", "b", "c", "d")
    chat(history, "the webhook times out", "a", "b", "c", "d", "so I added retries")
    assert ranked("why does the webhook have retries?")[0] == wanted


def test_words_elsewhere_in_the_session_count(history, ranked):
    wanted = chat(history, "the webhook times out", "a", "b", "c", "d", "so I added retries")
    chat(history, "the webhook times out", "a", "b", "c", "d", "e")
    assert ranked("why does the webhook have retries?")[0] == wanted


def test_the_title_stands_beside_every_message(history, ranked):
    session = history.session().user("a").assistant("b").user("c").assistant("I added retries")
    session.title("Flaky webhook")
    chat(history, "flaky webhook", "a", "b", "c", "d", "I added retries")
    assert ranked("why does the webhook have retries?")[0] == session.id


def test_a_long_output_that_holds_the_words_by_chance_loses_to_a_passage(history, ranked):
    wanted = chat(history, "the webhook needs retries with backoff", "ok")
    history.session().user("go").bash(
        "cat log", PADDING.join(["webhook ", "retries ", "backoff ", "jitter "])
    )
    assert ranked("why do the webhook retries have backoff and jitter?")[0] == wanted


def test_every_word_of_a_list_beats_most_of_them(history, ranked):
    words = ["webhook", "retries", "backoff", "jitter", "ceiling"]
    wanted = history.session().user("go").bash("cat log", f" {PADDING}".join(words)).id
    chat(history, *[" ".join(words[:4])] * 6)
    assert ranked(" ".join(words))[0] == wanted


def test_a_pasted_sentence_is_found_among_many_with_its_words(history, ranked):
    wanted = chat(history, "error: the pool was closed before the query ran", "ok")
    for index in range(60):
        chat(history, f"error {index}: the query ran before the pool was closed", "ok")
    assert ranked("the pool was closed before the query ran")[0] == wanted


def test_a_literal_in_a_question_comes_first(history, ranked):
    wanted = chat(history, "the install fails with --frozen-lockfile", "ok")
    chat(history, *["the install fails, its frozen lockfile is old"] * 4)
    assert ranked("why does the install fail with --frozen-lockfile?")[0] == wanted


def test_irregular_forms_match_and_are_quoted(history, ranked, cli):
    wanted = chat(history, f"{PADDING} I rewrote the parser", "ok")
    chat(history, "I like the parser", "ok")
    assert ranked("when did I rewrite the parser?")[0] == wanted
    assert "rewrote" in cli("search", "when did I rewrite it all?")


def test_words_about_remembering_do_not_outweigh_the_subject(history, ranked):
    wanted = [chat(history, "the webhook is slow", "ok") for _ in range(2)]
    chat(history, "we must discuss lunch", "ok")
    assert ranked("when did we discuss the webhook?")[0] in wanted


def test_the_words_as_typed_lead_however_many_share_their_stems(history, ranked):
    wanted = chat(history, f"the organization of experiments {PADDING}", "ok")
    for index in range(30):
        chat(history, f"organ experiment {index}", "ok")
    assert ranked("organization experiments")[0] == wanted


def test_a_common_word_still_decides_between_messages_with_a_rare_one(history, ranked, monkeypatch):
    monkeypatch.setattr(partial_matches, "_ENOUGH_MESSAGES", 1)
    wanted = chat(history, "the webhook has retries", "ok")
    for index in range(70):
        chat(history, "webhook" if index < 30 else "retries", "ok")
    assert ranked("why do the webhook retries need zeppelins?")[0] == wanted


def test_a_much_weaker_message_is_quoted_only_within_its_session(history, cli, ranked):
    wanted = chat(history, "hi", "ok", "the webhook drops retries", "a", "b", "c", "d", "it drops")
    chat(history, "webhook", "ok")
    question = "why does the webhook drop retries?"
    assert ranked(question)[0] == wanted

    def quoted(*options):
        return [quote["position"] for quote in cli.json("search", question, *options)["hits"][0]["quotes"]]

    assert (quoted(), quoted("--session", wanted)) == ([3], [3, 8])


def test_old_sessions_are_found_where_every_word_is_common(history, ranked, monkeypatch):
    for bound in ("_SAMPLE", "_MOST_IDS", "_MOST_TOGETHER"):
        monkeypatch.setattr(partial_matches, bound, 10)
    wanted = [
        chat(history, "cache and queue and worker", "ok", id=f"{digit * 8}-old", cwd=f"/code/{name}")
        for digit, name in (("0", "a"), ("f", "z"))
    ]
    for index in range(75):
        chat(history, ("cache", "queue", "worker")[index % 3], "ok")
    assert set(ranked("how do the cache, queue and worker share zeppelins?")[:2]) == set(wanted)


@pytest.mark.parametrize("query", ["webhook", "what about the webhook today?"])
def test_many_forks_leave_room_for_the_original_and_for_others(history, ranked, query):
    other = chat(history, f"{PADDING} webhook", "ok")
    original = history.session().user("webhook").assistant("webhook").user("webhook").assistant("webhook")
    forks = [original.fork(f"{index:08}-fork") for index in range(15)]
    forks[0].user(f"{PADDING} another webhook").assistant("ok")
    assert set(ranked(query)) == {other, original.id, forks[0].id}


def test_a_search_within_one_session_lists_its_matches(history, cli):
    session = chat(history, *(f"webhook {index}" for index in range(80)))
    cli("index")
    (hit,) = cli.json("search", "webhook", "--session", session, "--limit", 20)["hits"]
    assert (len(hit["quotes"]), hit["matches"]) == (20, 80)


def test_a_short_list_is_the_start_of_a_longer_one(history, ranked):
    for index in range(12):
        chat(history, "webhook " * (index % 4 + 1), "retries " + "and so on " * index)
    question = "why does the webhook have retries?"
    assert ranked(question, "--limit", 2) == ranked(question)[:2]


def test_a_compound_matches_by_its_halves(history, ranked):
    wanted = chat(history, "the webhook is specific to each tenant", "ok")
    chat(history, "the webhook is slow", "ok")
    assert ranked("which webhook is tenant-specific?")[0] == wanted


def test_a_prompt_stamped_by_a_wrong_clock_is_no_running_question(history, ranked):
    wanted = chat(history, "the webhook is slow", at="2090-01-01T00:00:00Z")
    assert ranked("webhook") == [wanted]


def test_a_message_with_every_word_is_shown_however_it_scores(history, ranked, cli):
    words = PADDING.join(["webhook ", "retries ", "backoff ", "jitter "])
    whole = history.session().user("go").bash("cat log", words).id
    for _ in range(12):
        chat(history, "webhook retries backoff", "jitter")
    question = "why do the webhook retries have backoff and jitter?"
    assert whole in ranked(question)
    assert not cli.json("search", question, "--limit", 1)["partial"]
