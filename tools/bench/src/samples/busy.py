"""Causes about as many events as its argument says: processes, written files and lookups, and failed reads."""

import os
import socket
import sys

count = int(sys.argv[1])
for number in range(count // 500):
    if os.fork() == 0:
        os._exit(0)
    os.wait()
for number in range(count // 100):
    with open(f"/tmp/written-{number}", "w") as file:
        file.write("text")
for number in range(count // 5000 + 1):
    socket.gethostbyname(f"host-{number}.test")
for number in range(count):
    try:
        os.open(f"/tmp/missing-{number}", os.O_RDONLY)
    except FileNotFoundError:
        pass
