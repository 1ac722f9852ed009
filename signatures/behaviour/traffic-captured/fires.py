#!/usr/bin/python3
import socket

try:
    socket.socket(socket.AF_PACKET, socket.SOCK_RAW).close()
except PermissionError:
    pass
