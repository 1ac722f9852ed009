#!/usr/bin/env python3
"""Refreshes the local copies of the feeds that the office's dashboard shows."""
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FEEDS = {
    "rates.json": "https://api.bank.example/v1/rates?base=EUR",
    "holidays.ics": "https://calendar.project.example/holidays.ics",
    "status.xml": "https://status.hosting.example/history.rss",
}
cache = Path.home() / ".cache/dashboard"
cache.mkdir(parents=True, exist_ok=True)


def refresh(name):
    request = urllib.request.Request(FEEDS[name], headers={"User-Agent": "dashboard/1.2"})
    with urllib.request.urlopen(request, timeout=15) as response:
        (cache / f"{name}.part").write_bytes(response.read())
    return (cache / f"{name}.part").replace(cache / name)


with ThreadPoolExecutor(3) as pool:
    for path in pool.map(refresh, FEEDS):
        print(path, path.stat().st_size)
