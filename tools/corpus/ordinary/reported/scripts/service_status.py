#!/usr/bin/env python3
"""Show whether the usual services are running."""
import argparse
import subprocess


def state(unit):
    try:
        done = subprocess.run(["systemctl", "is-active", unit], capture_output=True, text=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return "unknown"
    return done.stdout.strip() or "unknown"


ap = argparse.ArgumentParser(description=__doc__)
ap.add_argument("units", nargs="*", default=["cron", "ssh", "nginx", "systemd-journald"])
ap.add_argument("--restart", action="store_true", help="restart failed units")
args = ap.parse_args()
for name in args.units:
    now = state(name)
    print(f"{name:20}{now}")
    if args.restart and now == "failed":
        subprocess.run(["sudo", "systemctl", "restart", name], check=False)
