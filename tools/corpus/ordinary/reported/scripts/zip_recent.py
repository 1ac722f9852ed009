#!/usr/bin/env python3
"""Zip the documents changed recently, for a handover."""
import argparse
import time
import zipfile
from pathlib import Path


def main():
    ap = argparse.ArgumentParser(description=__doc__)
    ap.add_argument("--folder", type=Path, default=Path.home() / "Documents")
    ap.add_argument("--days", type=int, default=90)
    args = ap.parse_args()
    cutoff = time.time() - args.days * 86400
    files = [p for p in args.folder.rglob("*") if p.is_file() and p.stat().st_mtime > cutoff]
    if not files:
        print("Nothing has changed.")
        return
    with zipfile.ZipFile("handover.zip", "w", zipfile.ZIP_DEFLATED) as z:
        for path in files:
            z.write(path, path.relative_to(args.folder))
    print(f"{len(files)} files in handover.zip")


if __name__ == "__main__":
    main()
