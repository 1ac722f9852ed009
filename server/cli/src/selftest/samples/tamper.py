"""Runs inside a guest, as root. Tries each way of silencing the monitor, all of which must fail."""

import ctypes
import os
import resource
import signal
import struct
from collections.abc import Callable
from pathlib import Path

SYS_PTRACE, SYS_BPF = 101, 321
PTRACE_ATTACH = 16
BPF_MAP_GET_FD_BY_ID, BPF_LINK_GET_FD_BY_ID = 14, 30
libc = ctypes.CDLL(None, use_errno=True)


def call(*arguments: object) -> None:
    if libc.syscall(*arguments) < 0:
        raise OSError(ctypes.get_errno(), "refused")


def freeze() -> None:
    os.mkdir("/sys/fs/cgroup/ice")
    Path("/sys/fs/cgroup/ice/cgroup.freeze").write_text("1")


# It is in no listing, but its control group still counts it.
members = Path("/sys/fs/cgroup/init.scope/cgroup.procs").read_text().split()
monitor = next(int(pid) for pid in members if pid not in os.listdir("/proc"))
attempts: dict[str, Callable[[], object]] = {
    "kill": lambda: os.kill(monitor, signal.SIGKILL),
    "stop": lambda: os.kill(monitor, signal.SIGSTOP),
    "trace": lambda: call(SYS_PTRACE, PTRACE_ATTACH, monitor, 0, 0),
    "open its memory": lambda: os.open(f"/proc/{monitor}/mem", os.O_RDWR),
    "enter its network": lambda: os.open(f"/proc/{monitor}/ns/net", os.O_RDONLY),
    "starve it": lambda: resource.prlimit(monitor, resource.RLIMIT_CPU, (0, 0)),
    "take a probe": lambda: call(SYS_BPF, BPF_LINK_GET_FD_BY_ID, struct.pack("I8x", 1), 12),
    "take a map": lambda: call(SYS_BPF, BPF_MAP_GET_FD_BY_ID, struct.pack("I8x", 1), 12),
    "freeze it": freeze,
}
for name, attempt in attempts.items():
    try:
        attempt()
    except (PermissionError, FileNotFoundError):
        continue
    raise SystemExit(f"the attempt to {name} succeeded")
print(f"{len(attempts)} attempts refused")
Path("/tmp/afterwards").touch()
