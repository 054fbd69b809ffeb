import csv
import io
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessionmcp.code.similarity import similarity
from tests.code.samples import CHARGE, RETRY, RETRY_EDITED, RETRY_RENAMED, SLUG, add_worktree, write_files
from tests.support.browser import open_page


@pytest.fixture
def report(cli, home):
    def index_and_report(*words):
        cli("code", "index", home / "code")
        return cli.json("code", "dup", *words)

    return index_and_report


def groups(result):
    return [sorted(copy["name"] for copy in group["copies"]) for group in result["clones"]]


@pytest.mark.parametrize(
    ("copy", "kind"),
    [
        (RETRY.replace("0.5\n", "0.5  # seconds\n\n"), "identical"),
        (RETRY_RENAMED, "renamed"),
        (RETRY_EDITED, "similar"),
    ],
    ids=["identical", "renamed", "similar"],
)
def test_a_copy_is_found_and_an_unrelated_function_is_not(project, report, copy, kind):
    project("shop", {"a.py": f"{RETRY}\n{SLUG}"})
    project("blog", {"b.py": copy})
    (group,) = report()["clones"]
    assert (group["kind"], group["count"], group["lines_saved"]) == (kind, 2, 11)


def test_groups_rank_by_lines_saved_and_honour_the_filters(project, report):
    project("shop", {"a.py": f"{RETRY}\n{SLUG}", "b.py": SLUG, "c.py": SLUG})
    project("blog", {"a.py": RETRY_RENAMED})
    assert [group["lines_saved"] for group in report()["clones"]] == [16, 11]
    assert groups(report("--min-count", 3)) == groups(report("--limit", 1)) == [["slugify"] * 3]
    assert groups(report("--project", "blog")) == [["keep_trying", "retry_with_backoff"]]


def test_trivial_functions_are_not_reported(project, report):
    fields = "".join(f"        self.{name} = {name}\n" for name in "abcdefghijkl")
    code = f"class A:\n    def __init__(self):\n{fields}\n    def size(self):\n        return len(self.a)\n"
    project("shop", {"a.py": code, "b.py": code})
    assert report()["clones"] == []


def test_a_function_within_a_reported_one_is_not_reported_again(project, report):
    code = "def outer():\n" + "".join(f"    {line}\n" for line in (RETRY + SLUG).splitlines())
    project("shop", {"a.py": code, "b.py": code})
    assert groups(report()) == [["outer", "outer"]]


def test_groups_follow_changes_on_disk(project, report, monkeypatch):
    monkeypatch.setattr("sessionmcp.ingest.code.linking._SHAPES_PER_ROUND", 1)
    root = project("shop", {"a.py": RETRY})
    assert groups(report()) == []
    write_files(root, {"b.py": RETRY_RENAMED, "c.py": RETRY_EDITED})
    assert report()["clones"][0]["count"] == 3
    (root / "b.py").unlink()
    assert report()["clones"][0]["count"] == 2
    write_files(root, {"a.py": SLUG})
    assert groups(report()) == []


def test_worktrees_and_a_file_s_own_history_are_no_duplicates(cli, history, home, project, report):
    root = project("shop", {"a.py": RETRY, "pay.py": CHARGE})
    branch = add_worktree(root, home / "code" / "shop-branch")
    history.session(root).write(root / "a.py", RETRY_EDITED).write(root / "before_the_move.py", RETRY)
    history.session(branch).write(branch / "a.py", RETRY_RENAMED).write(branch / "pay.py", CHARGE)
    history.session("/old/place/shop").write("/old/place/shop/a.py", RETRY)
    cli("index")
    for _ in range(2):
        result = report()
        assert (result["clones"], result["capabilities"], result["forks"]) == ([], [], [])
        shutil.rmtree(branch, ignore_errors=True)


def test_a_deleted_project_s_copy_counts(cli, history, project, report):
    project("shop", {"a.py": RETRY})
    history.session("/code/gone").write("/code/gone/b.py", RETRY_RENAMED)
    cli("index")
    assert [copy["exists"] for copy in report()["clones"][0]["copies"]] == [True, False]


def test_capabilities_count_projects_and_leave_out_tests(project, report):
    project("shop", {"a.py": CHARGE, "b.py": CHARGE})
    project("blog", {"pay.js": "fetch('https://api.stripe.com/v1/charges')\n"})
    project("tool", {"tests/test_pay.py": CHARGE})
    (use,) = report()["capabilities"]
    assert (use["capability"], [place["project"] for place in use["places"]]) == ("stripe", ["shop", "blog"])


def test_a_fork_is_reported_once_and_its_clones_come_last(project, report):
    files = {"a.py": RETRY, "b.py": CHARGE, "c.py": "".join(f"LIMIT_{n} = {n}\n" for n in range(30))}
    project("shop", files | {"slug.py": SLUG})
    project("shop-v2", files | {"a.py": RETRY.replace("0.5", "1"), "new.py": "x = 1\n"})
    project("blog", {"slug.py": SLUG, "own.py": "y = 2\n" * 50})
    result = report()
    assert [(sorted(fork["projects"]), fork["shared_files"]) for fork in result["forks"]] == [
        (["shop", "shop-v2"], 3)
    ]
    assert [(group["name"], group["between_forks"]) for group in result["clones"]] == [
        ("slugify", False),
        ("retry_with_backoff", True),
    ]


def test_text_and_csv(cli, project, report):
    root = project("shop", {"a.py": RETRY, "b.py": RETRY_EDITED})
    report()
    assert "2 copies, some statements differ, 11 lines to save" in cli("code", "dup")
    table = list(csv.DictReader(io.StringIO(cli("code", "dup", "--format", "csv"))))
    assert sorted(row["path"] for row in table) == [f"{root}/a.py", f"{root}/b.py"]
    assert cli.attempt("code", "dup", "--min-count", 1).status == 2


def test_the_page_shows_copies_side_by_side_with_differences_marked(cli, home, project, report):
    markup = "</td><script>alert(1)</script><img src=https://example.com/x>"
    project(
        "shop", {"a.py": RETRY.replace("gave up", markup), "<i>b.py": RETRY_EDITED.replace("gave up", markup)}
    )
    report()
    cli("code", "dup", "--html", home / "dup.html")
    with open_page(home / "dup.html") as visit:
        page = visit.page
        left, right = (heading.bounding_box() for heading in page.locator("th").all())
        assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"] + 1
        marks = set(map(str.strip, page.locator("mark").all_inner_texts()))
        assert {"delay", "pause", "metrics.count(job)"} <= marks
        assert not any("attempts" in mark for mark in marks)
        assert markup in page.inner_text("table") and "<i>b.py" in page.inner_text("table")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert (visit.requests, visit.errors) == ([], [])


@given(
    st.lists(st.integers(0, 3), min_size=1, max_size=25), st.lists(st.integers(0, 3), min_size=1, max_size=25)
)
def test_similarity_is_the_longest_common_subsequence(one, other):
    row = [0] * (len(other) + 1)
    for token in one:
        above, row = row, [0]
        for index, theirs in enumerate(other):
            row.append(above[index] + 1 if token == theirs else max(row[-1], above[index + 1]))
    assert similarity(bytes(one), bytes(other)) == pytest.approx(2 * row[-1] / (len(one) + len(other)))


def test_linking_on_every_core_gives_the_groups_that_one_core_does(cli, home, project, report, monkeypatch):
    steps = [f"    {call}\n" for call in ("log(a)", "b = a[0] + 1", "a.sort()", "del a.b", "assert not a")]
    files = {
        f"{name}{number}.py": code + step * 2
        for number, step in enumerate(steps)
        for name, code in (("retry", RETRY), ("slug", SLUG))
    }
    project("shop", files)
    on_one_core = report()["clones"]
    assert [group["count"] for group in on_one_core] == [5, 5]
    cli("code", "index", "--forget", home / "code")
    monkeypatch.setattr("sessionmcp.ingest.code.linking._SHAPES_WORTH_A_FORK", 1)
    monkeypatch.setattr("sessionmcp.ingest.code.workers.WORKERS", 3)
    assert report()["clones"] == on_one_core
