#!/usr/bin/env python3
"""Keeps the three newest releases."""
import shutil
from pathlib import Path

releases = Path.home() / "site" / "releases"
for number in range(1, 9):
    (releases / f"2024030{number}").mkdir(parents=True, exist_ok=True)
    (releases / f"2024030{number}" / "index.html").write_text(f"<h1>Release {number}</h1>\n")
for old in sorted(releases.iterdir())[:-3]:
    print("removing", old)
    shutil.rmtree(old)
