"""The code index's speed, and its recall of clones beside jscpd's.

    python -m benchmarks.code_index CORPUS [--jscpd PROGRAM]

CORPUS is a folder of projects. It is copied, and everything runs under a scratch home folder.
"""

import argparse
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import product
from pathlib import Path

from benchmarks.code_index_copies import ALTERATIONS, Planted, plant_copies
from sessionmcp.code.similarity import components
from sessionmcp.config import load_settings
from sessionmcp.ops.code.duplication import list_duplication
from sessionmcp.ops.code.implementations import find_implementation

QUERIES = (
    *("retry with backoff", "parse url", "payments", "postgres", "get", "escape html", "connection pool"),
    *("ReadFile", "format date", "browser automation", "verify signature", "llm", "no such thing anywhere"),
)
COMMON_WORDS = ("get", "self", "error", "string", "new", "name", "value", "test")
Span = tuple[str, int, int]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--jscpd", default=shutil.which("jscpd"), help="the program to compare with")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--per-language", type=int, default=100, help="functions to plant copies of")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        tree = shutil.copytree(args.corpus, scratch / "tree", symlinks=True)
        (tree / "planted").mkdir()
        planted = plant_copies(tree, tree / "planted", args.per_language, args.seed)
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(
            HOME=str(scratch / "home"), PATH=path, PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring"
        )
        (scratch / "home").mkdir()
        measure_speed(tree)
        clones = list_duplication(load_settings(), limit=10**6).clones
        report_recall("sessionmcp", planted, ([copy[1:4] for copy in group.copies] for group in clones))
        if args.jscpd:
            report_recall("jscpd", planted, run_jscpd(args.jscpd, tree, scratch))


def measure_speed(tree: Path) -> None:
    start = time.perf_counter()
    totals = json.loads(command("code", "index", str(tree), "--json"))["totals"]
    seconds = time.perf_counter() - start
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    settings = load_settings()
    megabytes = os.path.getsize(settings.path("code.db")) / 1e6
    print(f"{totals['lines']:,} lines, {totals['files_on_disk']:,} files, {totals['projects']} projects")
    print(f"first index: {seconds:.1f} s, {totals['lines'] / seconds:,.0f} lines/s, ", end="")
    print(f"{usage.ru_utime + usage.ru_stime:.1f} CPU-s, {megabytes:.0f} MB")
    print(f"largest process: {usage.ru_maxrss / (1e6 if sys.platform == 'darwin' else 1e3):.0f} MB")
    print(f"idle refresh of every tree, whole process: {median_ms(lambda: command('code', 'index')):.0f} ms")
    report_finds("warm find", [(query, None) for query in QUERIES])
    report_finds("warm find of a common word", [(word, None) for word in COMMON_WORDS])
    projects = [str(folder) for folder in tree.iterdir() if folder.is_dir()]
    report_finds("the same within a project", list(product(COMMON_WORDS, projects)))
    print(f"find, whole process: {median_ms(lambda: command('code', 'find', QUERIES[0])):.0f} ms")
    print(f"duplication report, whole process: {median_ms(lambda: command('code', 'dup')):.0f} ms")
    print(f"duplication report, warm: {median_ms(lambda: list_duplication(settings)):.0f} ms")


def report_finds(title: str, questions: list[tuple[str, str | None]]) -> None:
    settings = load_settings()
    times = {
        (query, project): median_ms(partial(find_implementation, settings, query, project=project))
        for query, project in questions
    }
    slowest = max(times, key=times.__getitem__)
    median = statistics.median(times.values())
    print(f"{title}: median {median:.1f} ms, slowest {times[slowest]:.1f} ms {slowest}")


def command(*words: str) -> str:
    return subprocess.check_output([sys.executable, "-m", "sessionmcp.cli", *words], text=True)


def median_ms(action: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def run_jscpd(program: str, tree: Path, scratch: Path) -> list[list[Span]]:
    """Its pairs, joined into groups where they share a fragment, which can only raise its recall."""
    start = time.perf_counter()
    options = ["--similarity", "--absolute", "--reporters", "json", "--output", str(scratch)]
    subprocess.run([program, str(tree), *options], check=True, capture_output=True, cwd=scratch)
    print(f"jscpd --similarity: {time.perf_counter() - start:.1f} s")
    numbers: dict[Span, int] = {}
    pairs = []
    for clone in json.loads((scratch / "jscpd-report.json").read_bytes())["duplicates"]:
        spans = [
            (side["name"], side["start"], side["end"]) for side in (clone["firstFile"], clone["secondFile"])
        ]
        one, other = (numbers.setdefault(span, len(numbers)) for span in spans)
        pairs.append((one, other))
    spans = list(numbers)
    return [[spans[number] for number in group] for group in components(pairs)]


def report_recall(tool: str, planted: list[Planted], groups: Iterable[list[Span]]) -> None:
    """A copy is found if it shares a group with a span that covers half of its original."""
    beside = defaultdict(list)
    for group in groups:
        for path in {path for path, _, _ in group}:
            beside[path].append(group)

    def is_found(copy: Planted) -> bool:
        original = copy.original
        return any(
            path == str(original.path)
            and 2 * (min(end, original.end_line) - max(start, original.line))
            >= original.end_line - original.line
            for group in beside[str(copy.path)]
            for path, start, end in group
        )

    for alteration in (*ALTERATIONS, "all"):
        outcomes = [is_found(copy) for copy in planted if alteration in (copy.alteration, "all")]
        print(f"{tool} recall, {alteration}: {statistics.mean(outcomes):.1%} of {len(outcomes)}")


if __name__ == "__main__":
    main()
