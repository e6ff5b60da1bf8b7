"""Signs of life that appear only when a job turns out to be long."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from threading import Event, Thread
from time import monotonic
from typing import TypeVar

T = TypeVar("T")

PATIENCE = 2.0  # seconds


def progress(items: Collection[T], unit: str = "steps") -> Iterator[T]:
    """Yield the items, under a progress bar once that has taken `PATIENCE`."""
    start, remaining = 0.0, iter(items)
    for done, item in enumerate(remaining, start=1):
        yield item
        start = start or monotonic()  # the first item may have waited for a compiler
        if monotonic() - start > PATIENCE and done < len(items):
            from tqdm import tqdm

            yield from tqdm(
                remaining, total=len(items), initial=done, unit=f" {unit}", leave=False
            )


@contextmanager
def notice(message: str, waited: float = 0) -> Iterator[None]:
    """Show a message and a clock, once a job of unknown length has taken `PATIENCE`.

    The seconds `waited` for its earlier parts count towards that.
    """
    finished = Event()

    def tick() -> None:
        if not finished.wait(max(PATIENCE - waited, PATIENCE / 8)):
            from tqdm import tqdm

            with tqdm(desc=message, bar_format="{desc} {elapsed}", leave=False) as line:
                while not finished.wait(1):
                    line.refresh()

    clock = Thread(target=tick, daemon=True)
    clock.start()
    try:
        yield
    finally:
        finished.set()
        clock.join()
