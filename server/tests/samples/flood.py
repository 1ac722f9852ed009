"""Sends random frames, opens connections without pause, and then floods, all inside the simulated internet."""

import random
import socket

random.seed(1)
raw = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
raw.bind(("eth0", 0))
for _ in range(300):
    kind = random.choice([b"\x08\x00\x45", b"\x86\xdd\x60", b"\x08\x06\x00"])
    raw.send(random.randbytes(12) + kind + random.randbytes(random.randrange(100)))

for port in range(1, 1000):
    with socket.socket() as client:
        client.setblocking(False)
        client.connect_ex(("203.0.113.1", port))

with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as client:
    for _ in range(2000):
        client.sendto(bytes(1400), ("203.0.113.1", 9))
