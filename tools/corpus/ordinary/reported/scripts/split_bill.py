#!/usr/bin/env python3
"""Who owes whom after the team trip? Arguments: name=amount ..."""
import sys


def settle(paid):
    share = sum(paid.values()) / len(paid)
    balance = {name: amount - share for name, amount in paid.items()}
    while True:
        debtor, creditor = min(balance, key=balance.get), max(balance, key=balance.get)
        amount = min(-balance[debtor], balance[creditor])
        if amount < 0.01:
            return
        balance[debtor] += amount
        balance[creditor] -= amount
        yield debtor, creditor, amount


try:
    spent = {name: float(value) for name, value in (arg.split("=") for arg in sys.argv[1:])}
except ValueError:
    sys.exit(__doc__)
for who, whom, how_much in settle(spent or {"Ana": 182.4, "Raj": 60, "Mia": 0, "Leo": 95.5}):
    print(f"{who} pays {whom} {how_much:.2f}")
