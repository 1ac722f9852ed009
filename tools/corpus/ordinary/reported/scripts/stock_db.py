#!/usr/bin/env python3
"""Stationery cupboard stock list."""
import sqlite3
import sys
from contextlib import closing

START = [("paper A4", 12, 10), ("toner", 1, 2), ("pens", 40, 25), ("staples", 2, 5)]


def main(argv):
    with closing(sqlite3.connect("stock.db")) as db, db:
        db.execute("CREATE TABLE IF NOT EXISTS stock (item TEXT PRIMARY KEY, qty INT, minimum INT)")
        db.executemany("INSERT OR IGNORE INTO stock VALUES (?, ?, ?)", START)
        if len(argv) == 2:
            if not db.execute("UPDATE stock SET qty = ? WHERE item = ?", (int(argv[1]), argv[0])).rowcount:
                sys.exit(f"unknown item {argv[0]}")
        for item, qty, minimum in db.execute("SELECT * FROM stock ORDER BY item"):
            print(f"{item:12}{qty:4}", "reorder" if qty < minimum else "")


if __name__ == "__main__":
    main(sys.argv[1:])
