#!/usr/bin/python3
import socket

socket.socket().close()
