#!/usr/bin/env python3
"""Keep the office block in /etc/hosts up to date."""
import os
import re
import shutil
import sys

HOSTS = "/etc/hosts"
ENTRIES = {"printer.office.test": "192.0.2.30", "nas.office.test": "192.0.2.31"}

if os.geteuid() != 0:
    sys.exit("Run this with sudo.")
with open(HOSTS) as f:
    old = f.read()
new = re.sub(r"# office begin\n.*?# office end\n", "", old, flags=re.S).rstrip("\n") + "\n"
if "--remove" not in sys.argv:
    new += "# office begin\n" + "".join(f"{ip}\t{name}\n" for name, ip in ENTRIES.items()) + "# office end\n"
if new == old:
    print("Already up to date.")
else:
    shutil.copy2(HOSTS, HOSTS + ".bak")
    with open(HOSTS, "w") as f:
        f.write(new)
    print("Updated", HOSTS)
