#!/usr/bin/env python3
"""Create a .env file for a new local copy of the web app."""
import argparse
import os
import secrets
from pathlib import Path

ap = argparse.ArgumentParser(description=__doc__)
ap.add_argument("folder", nargs="?", type=Path, default=Path("webapp"))
ap.add_argument("--force", action="store_true")
args = ap.parse_args()

settings = {
    "DEBUG": "1",
    "SECRET_KEY": secrets.token_urlsafe(32),
    "DATABASE_URL": "sqlite:///dev.db",
    "SITE_URL": "http://app.test:8000",
}
target = args.folder / ".env"
if target.exists() and not args.force:
    print(target, "exists; use --force to replace it.")
else:
    args.folder.mkdir(parents=True, exist_ok=True)
    os.umask(0o077)
    target.write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
    print("Wrote", target)
