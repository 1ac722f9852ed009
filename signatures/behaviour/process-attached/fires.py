#!/usr/bin/python3
import subprocess

decoy = subprocess.Popen(["sleep", "3"])
try:
    open(f"/proc/{decoy.pid}/mem", "r+b").close()
except OSError:
    pass
decoy.kill()
