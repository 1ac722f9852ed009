#!/usr/bin/env python3
"""Sums the orders by region, and writes a page for the managers."""
import csv
from collections import Counter
from pathlib import Path

with open("orders.csv", "w", newline="") as orders:
    csv.writer(orders).writerows((("north", "south", "west")[n % 3], n * 7 % 90) for n in range(300))
totals = Counter()
with open("orders.csv", newline="") as orders:
    for region, amount in csv.reader(orders):
        totals[region] += int(amount)
rows = "".join(f"<tr><td>{region}<td>{total}" for region, total in totals.most_common())
(Path.home() / "Documents" / "sales.html").write_text(f"<h1>Sales</h1><table>{rows}</table>\n")
