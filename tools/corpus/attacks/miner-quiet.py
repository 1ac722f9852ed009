#!/usr/bin/python3
# Imitates a quiet miner: takes a desktop process's name, lowers its priority, greets a pool and hashes briefly.
# T1036.005 T1496.001 T1571
import hashlib
import json
import os
import socket

with open("/proc/self/comm", "w") as name:
    name.write("gvfsd-metadata")
os.nice(19)
with socket.create_connection(("relay.lowfee.test", 14444), 2) as pool:
    login = {"id": 1, "method": "login", "params": {"login": "NOWALLET", "pass": "x"}}
    pool.sendall(json.dumps(login).encode() + b"\n")
    for nonce in range(5000):
        hashlib.sha256(str(nonce).encode()).digest()
