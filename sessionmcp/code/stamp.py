"""What an analysis depends on. A source analysed under another stamp is analysed again."""

from zlib import crc32

from sessionmcp.code.capabilities import Capability

# Raise this with any change to a query, to tagging or to shapes.
_ANALYSER_VERSION = 6


def analysis_stamp(table: list[Capability]) -> int:
    evidence = [f"{row.name}|{row.imports}|{row.hosts}|{row.calls}|{row.commands}" for row in table]
    return _ANALYSER_VERSION << 32 | crc32("\n".join(evidence).encode())
