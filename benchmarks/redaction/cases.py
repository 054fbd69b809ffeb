"""The labelled cases in `cases/`.

A file holds one case a line. `⏎` is a line break, `PATH ▸ ` in front names the file that the text comes
from, «» surround each secret, and a case without «» is a look-alike that must stay readable.
"""

from pathlib import Path
from typing import NamedTuple

from tests.support.fake_secrets import example

FOLDER = Path(__file__).parent / "cases"


class Case(NamedTuple):
    template: str
    seed: int
    path: str
    text: str
    secrets: list[tuple[int, int]]


def batches() -> list[str]:
    return sorted((file.stem for file in FOLDER.glob("*.txt")), key=int)


def load(batch: str, seeds: int) -> list[Case]:
    """Each case of a batch, filled in once for each seed."""
    cases = []
    for line in (FOLDER / f"{batch}.txt").read_text(encoding="utf-8").splitlines():
        path, _, template = line.rpartition(" ▸ ")
        for seed in range(seeds if line else 0):
            text, secrets, _ = example(template.replace("⏎", "\n"), seed)
            cases.append(Case(line, seed, path, text, secrets))
    return cases


def is_wrong(case: Case, removed: list[tuple[int, int]]) -> bool:
    """Any character of a secret is left, or any character of a look-alike is gone."""
    if not case.secrets:
        return bool(removed)
    gone = {at for span in removed for at in range(*span)}
    return not all(gone.issuperset(range(*secret)) for secret in case.secrets)
