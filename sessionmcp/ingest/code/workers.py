"""Running one function over many items on every core."""

import gc
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

WORKERS = min(os.cpu_count() or 1, 8)
_LARGEST_BATCH = 16
# So that a worker has its next batch while this process is busy with results.
_BATCHES_AHEAD = 4


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[tuple[Item, Result | None]]:
    """Each item with its result, in any order. The result is None where a parser crashed its process.

    Items are handed out in order, so the workers finish together if the slowest come first.
    """
    count = min(WORKERS, len(items))
    size = min(_LARGEST_BATCH, 1 + len(items) // (_LARGEST_BATCH * _BATCHES_AHEAD * (count or 1)))
    waiting = deque(range(len(items))[start : start + size] for start in range(0, len(items), size))
    running: dict[Any, tuple[int, deque[range]]] = {}

    def start() -> None:
        ours, theirs = Pipe()
        if not (process := os.fork()):
            # With the other ends closed, a worker dies if the parent has gone.
            for other in (ours, *running):
                other.close()
            _serve(work, items, theirs)
        theirs.close()
        running[ours] = process, deque()

    def hand_out() -> None:
        for ahead in range(_BATCHES_AHEAD):
            for connection, (_, owed) in running.items():
                if waiting and len(owed) <= ahead:
                    owed.append(waiting.popleft())
                    # A worker that has died shows when its result is due.
                    with suppress(OSError):
                        connection.send(owed[-1])

    def stop(connection: Connection) -> None:
        connection.close()
        os.waitpid(running.pop(connection)[0], 0)

    try:
        while waiting or any(owed for _, owed in running.values()):
            while len(running) < count:
                start()
            hand_out()
            ready: list[Any] = wait([connection for connection, (_, owed) in running.items() if owed])
            for connection in ready:
                owed = running[connection][1]
                batch = owed.popleft()
                try:
                    results = connection.recv()
                except (EOFError, OSError):
                    stop(connection)
                    waiting += owed
                    if len(batch) > 1:
                        # One at a time, to find the item that did it.
                        waiting += (range(index, index + 1) for index in batch)
                        continue
                    results = [None]
                if isinstance(results, Exception):
                    raise results
                yield from zip(map(items.__getitem__, batch), results, strict=True)
    finally:
        for connection in list(running):
            stop(connection)


def _serve(work: Callable[[Item], object], items: Sequence[Item], connection: Connection) -> None:
    # What cannot be shared out goes first.
    os.nice(10)
    gc.freeze()
    gc.set_threshold(50_000)
    try:
        while True:
            connection.send([work(items[index]) for index in connection.recv()])
    except Exception as error:
        connection.send(error)
    finally:
        os._exit(0)
