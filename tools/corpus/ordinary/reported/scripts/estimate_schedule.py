#!/usr/bin/env python3
"""Monte Carlo estimate of a project's length."""
import multiprocessing
import os
import random
import statistics
import sys

TASKS = {"design": (3, 10, 5), "build": (10, 30, 15), "test": (4, 15, 6)}


def batch(job):
    seed, runs = job
    rng = random.Random(seed)
    return [sum(rng.triangular(*t) for t in TASKS.values()) for _ in range(runs)]


if __name__ == "__main__":
    total = int(sys.argv[1]) if len(sys.argv) > 1 else 8000
    workers = min(4, os.cpu_count() or 1)
    with multiprocessing.Pool(workers) as pool:
        days = sum(pool.map(batch, [(i, total // workers) for i in range(workers)]), [])
    cuts = statistics.quantiles(days, n=10)
    print(f"median {cuts[4]:.1f} days, 90% within {cuts[8]:.1f}")
