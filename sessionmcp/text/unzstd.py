"""Unpacking one Zstandard frame, which is all that reading the archive needs of that library."""

import os
import sys

from sessionmcp.light_typing import TYPE_CHECKING

_EXTENSION = "backports.zstd._zstd"


def _load_extension_alone() -> None:
    """Importing the packages around it would take a tenth of a search. They use this copy if they follow."""
    places = [os.path.join(place, "backports", "zstd") for place in sys.path]
    spec = next(filter(None, (finder.find_spec(_EXTENSION, places) for finder in sys.meta_path)), None)
    if spec and spec.loader and (module := spec.loader.create_module(spec)):
        spec.loader.exec_module(module)
        module.__spec__ = spec
        sys.modules[_EXTENSION] = module


if TYPE_CHECKING:
    from sessionmcp.text.zstd import zstd

    ZstdDecompressor, ZstdError = zstd.ZstdDecompressor, zstd.ZstdError
elif sys.version_info >= (3, 14):
    from _zstd import ZstdDecompressor, ZstdError
else:
    if _EXTENSION not in sys.modules:
        _load_extension_alone()
    from backports.zstd._zstd import ZstdDecompressor, ZstdError


def unpack(frame: bytes) -> bytes:
    decompressor = ZstdDecompressor()
    data = decompressor.decompress(frame)
    if not decompressor.eof:
        raise ZstdError("The frame is cut short.")
    return data
