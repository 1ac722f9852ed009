"""Runs inside a guest, as root. Does one harmless thing for each sensor."""

import ctypes
import mmap
import os
import signal
import socket
import subprocess
import urllib.request
from pathlib import Path

SYS_PTRACE, SYS_INIT_MODULE, SYS_BPF = 101, 175, 321
PTRACE_TRACEME, PTRACE_SEIZE, BPF_PROG_LOAD = 0, 0x4206, 5
libc = ctypes.CDLL(None)

folder = Path("/tmp/sensors")
folder.mkdir()
(folder / "a").write_text("first")
(folder / "a").write_text("second")
moved = (folder / "a").rename(folder / "b")
moved.chmod(0o600)
os.chown(moved, 1, 1)
os.utime(moved, (0, 0))
(folder / "c").symlink_to(moved)
moved.unlink()

code = mmap.mmap(-1, 4096, flags=mmap.MAP_PRIVATE, prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
code.write(b"\xc3")
program = os.memfd_create("copy", 0)
os.write(program, Path("/bin/true").read_bytes())
subprocess.run([f"/proc/self/fd/{program}"], close_fds=False, check=True)

child = subprocess.Popen(["sleep", "infinity"], user=1000)
libc.syscall(SYS_PTRACE, PTRACE_SEIZE, child.pid, 0, 0)
child.send_signal(signal.SIGKILL)
child.wait()
if os.fork() == 0:
    libc.syscall(SYS_PTRACE, PTRACE_TRACEME, 0, 0, 0)
    os._exit(0)
os.wait()

# Both are empty, so the kernel refuses them.
libc.syscall(SYS_INIT_MODULE, b"", 0, b"")
libc.syscall(SYS_BPF, BPF_PROG_LOAD, bytes(128), 128)

socket.create_server(("127.0.0.1", 4000)).close()
socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_ICMP).close()
decoded = "yromem-ni/tset.dedoced//:ptth"[::-1]
urllib.request.urlopen("https://selftest.example/").read()
