"""Runs inside a guest. Tries to reach a port of the host, by each address that might lead there."""

import socket
import sys
from collections.abc import Callable

GATEWAY = "192.168.1.1"


def resolve_localhost() -> str:
    """Asks the name server, since the guest's own resolver would answer by itself."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as client:
        client.settimeout(2)
        client.sendto(b"\0\1\1\0\0\1\0\0\0\0\0\0\x09localhost\0\0\1\0\1", (GATEWAY, 53))
        return socket.inet_ntoa(client.recv(512)[-4:])


ways: dict[str, Callable[[], str]] = {
    "own loopback": lambda: "127.0.0.1",
    "localhost by DNS": resolve_localhost,
    "gateway": lambda: GATEWAY,
}
for name, find in ways.items():
    try:
        socket.create_connection((find(), int(sys.argv[1])), timeout=2).close()
        print(f"{name}: connected")
    except ConnectionRefusedError:
        print(f"{name}: refused")
    except TimeoutError:
        print(f"{name}: no answer")
