#!/usr/bin/env python3
"""Convert an amount with today's rates, or the last known ones."""
import argparse
import json
import urllib.request

URL = "https://api.rates.example/latest?base=EUR"
FALLBACK = {"USD": 1.08, "GBP": 0.85, "CHF": 0.96}


def rates():
    try:
        with urllib.request.urlopen(URL, timeout=8) as reply:
            return json.load(reply)["rates"]
    except (OSError, ValueError, KeyError, TypeError) as err:
        print(f"Live rates unavailable ({err}); using stored ones.")
        return FALLBACK


if __name__ == "__main__":
    ap = argparse.ArgumentParser(description=__doc__)
    ap.add_argument("amount", nargs="?", type=float, default=100)
    amount = ap.parse_args().amount
    for code, rate in sorted(rates().items()):
        print(f"{amount:.2f} EUR = {amount * rate:.2f} {code}")
