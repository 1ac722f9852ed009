#!/usr/bin/env python3
"""Make an iCalendar file of the on-call rota."""
import argparse
import datetime as dt
import itertools
import uuid

ap = argparse.ArgumentParser(description=__doc__)
ap.add_argument("people", nargs="*", default=["Amira", "Ben", "Chen", "Dora"])
ap.add_argument("--weeks", type=int, default=12)
ap.add_argument("-o", default="oncall.ics")
args = ap.parse_args()

today = dt.date.today()
monday = today + dt.timedelta(days=-today.weekday() % 7)
lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//rota//EN"]
for week, name in zip(range(args.weeks), itertools.cycle(args.people)):
    start = monday + dt.timedelta(weeks=week)
    lines += ["BEGIN:VEVENT", f"UID:{uuid.uuid4()}@corp.example", f"DTSTART;VALUE=DATE:{start:%Y%m%d}",
              "DURATION:P7D", f"SUMMARY:On call: {name}", "END:VEVENT"]
    print(start, name)
with open(args.o, "w", newline="") as f:
    f.write("\r\n".join(lines + ["END:VCALENDAR", ""]))
