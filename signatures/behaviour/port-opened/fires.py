#!/usr/bin/python3
import socket

socket.create_server(("", 8099)).close()
