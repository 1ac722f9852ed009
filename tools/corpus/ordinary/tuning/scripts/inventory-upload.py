#!/usr/bin/env python3
"""Reports the system and its packages to the asset database."""
import json
import os
import platform
import subprocess
import urllib.request

packages = subprocess.check_output(["dpkg-query", "-W"], text=True).splitlines()
facts = {"host": platform.node(), "kernel": platform.release(), "cpus": os.cpu_count(), "packages": packages}
request = urllib.request.Request(
    "https://assets.example.com/api/hosts", json.dumps(facts).encode(), {"Content-Type": "application/json"})
with urllib.request.urlopen(request, timeout=10) as response:
    print(response.status)
