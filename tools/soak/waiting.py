"""Polls for a condition, with a timeout."""

import time
from collections.abc import Callable

TIMEOUT_SECONDS = 240


class Stuck(Exception):
    """The soak cannot go on."""


def within(seconds: float, condition: Callable[[], object], pause: float = 0.25) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(pause)
    return True


def wait_until(what: str, condition: Callable[[], object]) -> None:
    if not within(TIMEOUT_SECONDS, condition):
        raise Stuck(f"waited {TIMEOUT_SECONDS} seconds in vain until {what}")
