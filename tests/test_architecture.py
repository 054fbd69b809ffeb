"""The layers, and what the quick paths may import."""

import ast
import re
import subprocess
import sys

import pytest

from tests.support.samples import REPOSITORY

PACKAGE = REPOSITORY / "sessionmcp"
LAYERS = [
    {"__init__", "__version__", "light_typing"},
    {"errors", "model", "config", "text", "background", "hook_notes"},
    {"sources", "secrets", "code", "semantic"},
    {"store"},
    {"ingest"},
    {"ops"},
    {"render"},
    {"cli", "server", "hooks", "install", "browser"},
]
HEAVY = {"mcp", "tree_sitter", "hyperscan", "re2", "msgspec", "cryptography", "keyring", "rich", "textual"}
HEAVY |= {"onnxruntime", "numpy", "multiprocessing", "subprocess", "dataclasses", "pathlib", "shutil"}


def layer(name):
    (index,) = [index for index, names in enumerate(LAYERS) if name in names]
    return index


def modules():
    for path in sorted(PACKAGE.rglob("*.py")):
        yield path, path.relative_to(PACKAGE).parts[0].removesuffix(".py"), ast.parse(path.read_text())


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_downward():
    upward = [
        f"{path.relative_to(PACKAGE)} imports {name}"
        for path, part, tree in modules()
        for name in imported(tree)
        if name.startswith("sessionmcp.") and layer(name.split(".")[1]) > layer(part)
    ]
    assert upward == []


def test_our_sql_is_all_in_the_store():
    """A source may read another agent's database, and a redaction rule may have SQL as its example."""
    with_sql = {
        part
        for _, part, tree in modules()
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant)
        and re.match(r"\s*(SELECT .* FROM|INSERT INTO|DELETE FROM|UPDATE \w+ SET)", str(node.value), re.S)
    }
    assert with_sql - {"sources", "secrets"} == {"store"}


def loaded_by(*words):
    script = "import sys; from sessionmcp.cli import main; assert not main(); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True, check=True)
    return {name.partition(".")[0] for name in done.stdout.splitlines()[-1].split()}


@pytest.mark.parametrize("words", [["search", "hello"], ["index"], ["sessions"]])
def test_quick_commands_load_nothing_heavy(history, cli, words):
    history.session().user("hello")
    cli("index")
    loaded = loaded_by(*words)
    assert "apsw" in loaded
    assert loaded & HEAVY == set()


@pytest.mark.parametrize("query", ["hello", "--dry-run", "why did the summary say hello to the user?"])
def test_a_plain_search_loads_none_of_the_slower_standard_modules(history, cli, query):
    # Many messages with every word send a sentence down its longest path.
    for _ in range(12):
        history.session().user("Say hello to the user — in the summary of a --dry-run…")
    cli("index")
    loaded = loaded_by("search", "--", query)
    assert loaded & {"typing", "re", "enum", "json", "datetime", "pkgutil", "argparse"} == set()


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5 fails on `(?:…)*+`, and Debian 12 has 3.11.2. `(?>(?:…)*)` means the same."""
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+|[A-Z]\}(?:[*+?]|\{\{[\d,]+\}\})\+")
    sources = PACKAGE.rglob("*.py")
    assert [path.name for path in sources if possessive.search(path.read_text(encoding="utf-8"))] == []
