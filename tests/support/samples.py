"""Published transcripts, which are not part of the repository. Tests that need them skip without them."""

import os
import tarfile
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
SAMPLES = Path(os.environ.get("SESSIONMCP_SAMPLES") or REPOSITORY.parent / "shared" / "data")


def unpack(name, destination):
    archive = SAMPLES / f"{name}.tar.xz"
    if not archive.exists():
        pytest.skip(f"{archive.name} is not in $SESSIONMCP_SAMPLES")
    with tarfile.open(archive) as tar:
        # Python has had the filter since 3.11.4, and Debian 12 has 3.11.2.
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(destination)
    return destination
