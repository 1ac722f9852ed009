#!/usr/bin/env python3
"""Where has my disk space gone?"""
import argparse
import heapq
import os
import shutil


def walk(top):
    for folder, _, names in os.walk(top):
        for name in names:
            path = os.path.join(folder, name)
            try:
                yield os.lstat(path).st_size, path
            except OSError:
                continue


ap = argparse.ArgumentParser(description=__doc__)
ap.add_argument("top", nargs="?", default=os.path.expanduser("~"))
ap.add_argument("-n", type=int, default=10)
args = ap.parse_args()
for size, file in heapq.nlargest(args.n, walk(args.top)):
    print(f"{size / 1024:10.1f} KiB  {file}")
print(f"{shutil.disk_usage(args.top).free / 2**30:.1f} GiB free")
