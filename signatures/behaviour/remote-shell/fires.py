#!/usr/bin/python3
"""The shell's input is a connection to this same program, which sends nothing but `exit`."""
import socket
import subprocess

server = socket.create_server(("127.0.0.1", 0))
client = socket.create_connection(server.getsockname(), timeout=2)
peer, _ = server.accept()
client.sendall(b"exit\n")
subprocess.run(["/bin/sh"], stdin=peer, timeout=2)
