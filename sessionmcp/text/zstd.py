"""Zstandard, which joined the standard library in Python 3.14."""

import sys
from functools import cache

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["pack", "zstd"]


def pack(data: bytes, level: int = 3) -> bytes:
    """Compressed with a checksum, so that a flipped bit is an error and not a different text."""
    return _compressor(level).compress(data, zstd.ZstdCompressor.FLUSH_FRAME)


@cache
def _compressor(level: int) -> zstd.ZstdCompressor:
    parameter = zstd.CompressionParameter
    return zstd.ZstdCompressor(options={parameter.compression_level: level, parameter.checksum_flag: 1})
