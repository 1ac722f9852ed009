#!/usr/bin/env python3
"""Prints how long each site's certificate is still valid."""
import socket
import ssl
import time

context = ssl.create_default_context()
for host in ("www.example.com", "shop.example.com", "mail.example.org"):
    try:
        with context.wrap_socket(socket.create_connection((host, 443), 5), server_hostname=host) as connection:
            end = ssl.cert_time_to_seconds(connection.getpeercert()["notAfter"])
        print(f"{host}: {(end - time.time()) // 86400:.0f} days")
    except OSError as error:
        print(f"{host}: {error}")
