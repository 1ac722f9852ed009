#!/usr/bin/env python3
"""Bar chart of a two-column CSV file, as SVG."""
import csv
import html
import sys


def load():
    if len(sys.argv) < 2:
        return [("Q1", 120), ("Q2", 164), ("Q3", 141), ("Q4", 208)]
    with open(sys.argv[1], newline="") as f:
        return [(row[0], float(row[1])) for row in csv.reader(f)]


data = load()
top = max(value for _, value in data)
parts = [f'<svg width="420" height="{30 * len(data)}">']
for i, (label, value) in enumerate(data):
    parts.append(f'<text y="{30 * i + 18}">{html.escape(label)}</text>')
    parts.append(f'<rect x="60" y="{30 * i}" height="24" width="{350 * value / top:.0f}" fill="teal"/>')
with open("sales.html", "w") as out:
    out.write("<!doctype html><title>Sales</title>\n" + "\n".join(parts) + "</svg>\n")
print("Wrote sales.html")
