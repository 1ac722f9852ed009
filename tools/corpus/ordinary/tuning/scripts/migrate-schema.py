#!/usr/bin/env python3
"""Brings the stock database up to the newest schema."""
import sqlite3
from pathlib import Path

STEPS = [
    "CREATE TABLE item (id INTEGER PRIMARY KEY, name TEXT NOT NULL)",
    "ALTER TABLE item ADD COLUMN quantity INTEGER DEFAULT 0",
    "CREATE INDEX item_name ON item (name)",
]
folder = Path.home() / ".local/share/stock"
folder.mkdir(parents=True, exist_ok=True)
database = sqlite3.connect(folder / "stock.db")
(version,) = database.execute("PRAGMA user_version").fetchone()
for number, step in enumerate(STEPS[version:], version + 1):
    with database:
        database.execute(step)
        database.execute(f"PRAGMA user_version = {number}")
    print("applied", number)
database.close()
