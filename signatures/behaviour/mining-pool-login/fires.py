#!/usr/bin/python3
import socket

with socket.create_connection(("pool.example", 3333), timeout=5) as peer:
    peer.sendall(b'{"id":1,"method":"mining.subscribe","params":[]}\n')
