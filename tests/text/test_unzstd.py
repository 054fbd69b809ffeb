import subprocess
import sys

import pytest

from sessionmcp.text.unzstd import unpack
from sessionmcp.text.zstd import pack, zstd


@pytest.mark.parametrize("kept", [0, 3, 12, -1])
def test_a_frame_that_is_cut_short_is_an_error(kept):
    with pytest.raises(zstd.ZstdError):
        unpack(pack(b"some text " * 50)[:kept])


@pytest.mark.parametrize("order", ["unzstd, zstd", "zstd, unzstd"])
def test_it_shares_the_librarys_error_whichever_loads_first(order):
    script = f"""from sessionmcp.text import {order}
assert unzstd.ZstdError is zstd.zstd.ZstdError
assert unzstd.unpack(zstd.pack(b"text")) == b"text"
"""
    subprocess.run([sys.executable, "-c", script], check=True)
