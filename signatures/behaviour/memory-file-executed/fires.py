#!/usr/bin/python3
import os
import pathlib

descriptor = os.memfd_create("decoy")
os.write(descriptor, pathlib.Path("/bin/true").read_bytes())
os.execv(f"/proc/self/fd/{descriptor}", ["decoy"])
