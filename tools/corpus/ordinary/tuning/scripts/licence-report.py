#!/usr/bin/env python3
"""Lists the licences of the libraries that a shipped program links to."""
import csv
import re
import subprocess
from pathlib import Path

libraries = re.findall(r"=> (/\S+)", subprocess.check_output(["ldd", "/usr/bin/jq"], text=True))
owners = subprocess.run(["dpkg", "-S", *(f"*/{Path(it).name}" for it in libraries)], capture_output=True, text=True)
with open("licences.csv", "w", newline="") as out:
    for package in sorted({line.split(":")[0] for line in owners.stdout.splitlines()}):
        notice = Path("/usr/share/doc", package, "copyright")
        names = re.findall(r"(?m)^License: (.+)", notice.read_text()) if notice.exists() else []
        csv.writer(out).writerow([package, "; ".join(sorted(set(names))) or "see the package"])
