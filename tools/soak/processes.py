"""Lists, measures and kills processes through /proc, which shows only the soak's own PID namespace."""

import os
import signal
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

GONE = (FileNotFoundError, ProcessLookupError)


@dataclass(frozen=True)
class Process:
    pid: int
    parent: int
    name: str


def everything() -> list[Process]:
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(*GONE):
            name, _, rest = Path(f"/proc/{pid}/stat").read_text().partition("(")[2].rpartition(")")
            found.append(Process(int(pid), int(rest.split()[1]), name))
    return found


def descendants(pid: int) -> list[Process]:
    table = everything()
    found = [process for process in table if process.parent == pid]
    for parent in found:
        found.extend(process for process in table if process.parent == parent.pid)
    return found


def kill(pids: list[int]) -> None:
    for pid in pids:
        with suppress(*GONE):
            os.kill(pid, signal.SIGKILL)


def descriptors(pid: int) -> list[str]:
    """Returns the target of each open descriptor. A TCP socket appears as `port N`, with its remote port."""
    rows = [line.split() for line in Path(f"/proc/{pid}/net/tcp").read_text().splitlines()[1:]]
    ports = {f"socket:[{row[9]}]": f"port {int(row[2].split(':')[1], 16)}" for row in rows}
    targets = []
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(*GONE):
            targets.append(os.readlink(link))
    return [ports.get(target, target) for target in targets]


def anonymous_bytes(pid: int) -> int:
    """Returns anonymous memory, which unlike the resident set does not grow as the program's file is paged in."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return sum(int(status[field].split()[0]) for field in ("RssAnon", "RssShmem", "VmSwap")) << 10
