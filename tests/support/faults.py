"""Running commands in forked processes, where they can be killed, starved or stripped of rights."""

import ctypes
import io
import json
import os
import resource
import select
import signal
import sys
import time
import traceback

from tests.support.cli import Cli, Outcome

_PATIENCE_SECONDS = 120


class Forked:
    """A child of this warm process. All its descendants hold one pipe, which closes when the last ends."""

    def __init__(self, work):
        self._pipe, writer = os.pipe()
        self.pid = os.fork()
        if not self.pid:
            try:
                sys.stdin = io.StringIO()
                try:
                    result = {"result": work()}
                except BaseException:
                    result = {"crash": traceback.format_exc()}
                with open(writer, "w") as pipe:
                    json.dump(result, pipe)
            finally:
                os._exit(0)
        os.close(writer)

    def result(self):
        reply = json.loads(self._wait())
        assert "crash" not in reply, reply["crash"]
        return reply["result"]

    def kill_after(self, seconds):
        """Kill this process alone, and see its workers end. Says whether it was still at work."""
        is_done = bool(select.select([self._pipe], [], [], seconds)[0])
        os.kill(self.pid, signal.SIGKILL)
        self._wait()
        return not is_done

    def _wait(self):
        data, deadline = b"", time.monotonic() + _PATIENCE_SECONDS
        while True:
            is_ready = select.select([self._pipe], [], [], max(0, deadline - time.monotonic()))[0]
            if not is_ready:
                os.kill(self.pid, signal.SIGKILL)
            assert is_ready, "the process or one of its workers is still running"
            if not (more := os.read(self._pipe, 1 << 16)):
                break
            data += more
        os.close(self._pipe)
        os.waitpid(self.pid, 0)
        return data


def attempt_after(prepare, *words):
    """The outcome of a command in a child that `prepare` has restricted."""

    def work():
        prepare()
        return Cli().attempt(*words)

    return Outcome(*Forked(work).result())


def limit_files_to(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def obey_file_modes():
    """Give up root's right to ignore them, while still owning the files."""
    if os.geteuid() == 0:
        version_3 = (ctypes.c_uint32 * 2)(0x20080522, 0)
        assert ctypes.CDLL(None).capset(version_3, (ctypes.c_uint32 * 6)()) == 0
