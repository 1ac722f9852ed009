#!/usr/bin/python3
# Imitates a passive backdoor: detaches, poses as a kernel thread, and listens for a second. It accepts no one.
# T1036.004 T1564.011 T1571
import os
import signal
import socket
import time

if os.fork():
    os._exit(0)
os.setsid()
signal.signal(signal.SIGHUP, signal.SIG_IGN)
with open("/proc/self/comm", "w") as name:
    name.write("kworker/1:2")
with socket.create_server(("", 41337)):
    time.sleep(1)
