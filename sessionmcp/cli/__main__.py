import sys

from sessionmcp.cli import whole_process

sys.exit(whole_process())
