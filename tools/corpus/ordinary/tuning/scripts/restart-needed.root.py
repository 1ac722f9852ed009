#!/usr/bin/env python3
"""Lists the processes that still use a library which an upgrade has replaced."""
from pathlib import Path

count = 0
for process in Path("/proc").glob("[0-9]*"):
    try:
        lines = (process / "maps").read_text().splitlines()
        name = (process / "comm").read_text().strip()
    except OSError:
        continue
    stale = {line.split()[5] for line in lines if line.endswith("(deleted)") and " /usr/lib/" in line}
    if stale:
        count += 1
        print(process.name, name, *sorted(stale))
print(count, "processes need a restart")
