#!/usr/bin/env python3
"""List files with identical contents."""
import argparse
import hashlib
from collections import defaultdict
from pathlib import Path


def main():
    ap = argparse.ArgumentParser(description=__doc__)
    ap.add_argument("folder", nargs="?", type=Path, default=Path.home() / "Documents")
    ap.add_argument("--delete", action="store_true", help="keep only the first of each group")
    args = ap.parse_args()
    groups = defaultdict(list)
    for path in sorted(args.folder.rglob("*")):
        if path.is_file() and not path.is_symlink():
            try:
                groups[hashlib.sha256(path.read_bytes()).digest()].append(path)
            except OSError as err:
                print("skipped:", err)
    for first, *rest in groups.values():
        for path in rest:
            print(f"{path} duplicates {first}")
            if args.delete:
                path.unlink()
    print(len(groups), "distinct files")


if __name__ == "__main__":
    main()
