#!/usr/bin/env python3
"""Sends three readings of load and disk use to the metrics server."""
import os
import shutil
import socket
import time

with socket.create_connection(("graphite.example.com", 2003), 5) as server:
    for _ in range(3):
        readings = {"load": os.getloadavg()[0], "disk_used": shutil.disk_usage("/").used}
        for name, value in readings.items():
            server.sendall(f"hosts.{socket.gethostname()}.{name} {value} {time.time():.0f}\n".encode())
        time.sleep(1)
