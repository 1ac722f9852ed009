#!/usr/bin/env python3
"""Takes a consistent, compressed dump of the stock database."""
import datetime
import gzip
import sqlite3

database = sqlite3.connect("stock.db")
database.execute("create table if not exists stock (item text, count integer)")
database.executemany("insert into stock values (?, ?)", [(f"item-{n}", n % 17) for n in range(500)])
database.commit()
with gzip.open(f"stock-{datetime.date.today()}.sql.gz", "wt") as dump:
    dump.writelines(f"{line}\n" for line in database.iterdump())
print(database.execute("pragma integrity_check").fetchone()[0])
