#!/usr/bin/python3
import socket

socket.create_server(("127.0.0.1", 8099)).close()
