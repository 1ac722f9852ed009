#!/usr/bin/env python3
"""Lists the programs that use the most memory."""
from collections import Counter
from pathlib import Path

usage = Counter()
for status in Path("/proc").glob("[0-9]*/status"):
    try:
        fields = dict(line.split(":", 1) for line in status.read_text().splitlines())
    except OSError:
        continue
    usage[fields["Name"].strip()] += int(fields.get("VmRSS", "0").split()[0])
for name, size in usage.most_common(10):
    print(f"{size:8} KiB {name}")
