#!/usr/bin/env python3
"""Write a repayment schedule."""
import argparse
import csv


def schedule(amount, rate, months):
    r = rate / 1200
    payment = amount * r / (1 - (1 + r) ** -months) if r else amount / months
    for month in range(1, months + 1):
        interest = amount * r
        amount -= payment - interest
        yield month, round(payment, 2), round(interest, 2), round(max(amount, 0), 2)


ap = argparse.ArgumentParser(description=__doc__)
ap.add_argument("--amount", type=float, default=240000)
ap.add_argument("--rate", type=float, default=4.2)
ap.add_argument("--years", type=int, default=25)
args = ap.parse_args()
if args.years < 1:
    ap.error("years must be positive")
rows = list(schedule(args.amount, args.rate, args.years * 12))
with open("schedule.csv", "w", newline="") as f:
    csv.writer(f).writerows([("month", "payment", "interest", "balance"), *rows])
print(f"Monthly {rows[0][1]:,.2f}; total interest {sum(r[2] for r in rows):,.2f}")
