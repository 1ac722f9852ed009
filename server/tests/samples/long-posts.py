"""Sends bodies of many segments over both versions of IP, which a network card may be asked to cut up."""

import urllib.request

for host in ("[2001:db8::7]", "203.0.113.7"):
    print(urllib.request.urlopen(f"http://{host}/long", b"0123456789" * 20_000).status)
