#!/usr/bin/env python3
"""Lists the files among the user's documents that have the same content."""
import hashlib
from collections import defaultdict
from pathlib import Path

files = defaultdict(list)
for folder in ("Documents", "Desktop", "Pictures"):
    for path in (Path.home() / folder).rglob("*"):
        if path.is_file():
            files[hashlib.sha256(path.read_bytes()).digest()].append(str(path))
for same in files.values():
    if len(same) > 1:
        print(" = ".join(same))
