"""Finds leaks by comparing the resources of an idle, empty service before and after the soak."""

import shutil
from collections import Counter
from dataclasses import dataclass

import bucket
import database
import processes
from check import Check
from service import Service

# The allocator keeps some of the memory from the busiest moment.
MEMORY_SLACK_MIB = 48
DISK_SLACK_KIB = 64
# Idle connections stay pooled, so their limit is the pool's size. A sweep makes 64 S3 requests at once.
POOLS = {f"port {database.PORT}": ("PostgreSQL", 16), f"port {bucket.PORT}": ("S3", 64 + 16)}
# The audit log never expires, and a killed worker's row stays for an hour.
GROWING_TABLES = {"audit", "workers"}


@dataclass(frozen=True)
class Level:
    amount: int
    slack: int = 0
    ceiling: int | None = None
    # The things that were counted, which a failed check lists.
    parts: tuple[str, ...] = ()


# The measurements, by group and then by name.
Levels = dict[str, dict[str, Level]]


def counted(parts: list[str]) -> Level:
    return Level(len(parts), parts=tuple(parts))


def measure(service: Service) -> Levels:
    # PostgreSQL has a process for each connection, and those are counted below.
    names = [it.name for it in processes.everything() if it.parent != service.database.process.pid]
    levels: Levels = {"processes": {"all": counted(names)}, "descriptors": {}, "connections": {}, "memory in MiB": {},
                      "disk in KiB": {}}
    for host in service.hosts:
        targets = processes.descriptors(host.process.pid)
        levels["descriptors"][host.name] = counted([target for target in targets if target not in POOLS])
        for port, (name, size) in POOLS.items():
            levels["connections"][f"{host.name} to {name}"] = Level(targets.count(port), ceiling=size)
        levels["memory in MiB"][host.name] = Level(processes.anonymous_bytes(host.process.pid) >> 20, MEMORY_SLACK_MIB)
        scratch = tuple(str(path) for path in host.home.glob("scratch/*"))
        levels["disk in KiB"][host.name] = Level(shutil.disk_usage(host.home).used >> 10, DISK_SLACK_KIB, parts=scratch)
    tables = {name for name, in service.database.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")}
    rows = service.database.rows(" UNION ALL ".join(f"SELECT '{name}' FROM {name}" for name in tables - GROWING_TABLES))
    levels["stores"] = {"objects": counted(list(service.bucket.objects())), "rows": counted([name for name, in rows])}
    return levels


def compare(before: Levels, after: Levels) -> list[Check]:
    checks = []
    for group, levels in after.items():
        figures, misses = [], []
        for name, level in levels.items():
            was = before[group][name]
            most = was.amount + was.slack if was.ceiling is None else was.ceiling
            figures.append(f"{name} {was.amount} -> {level.amount}")
            if level.amount > most:
                new = (Counter(level.parts) - Counter(was.parts)).most_common(10)
                misses.append(f"{name}: {level.amount} is above {most}" + (f"; new are {dict(new)}" if new else ""))
        checks.append(Check(f"level {group}", ", ".join(figures), misses))
    return checks
