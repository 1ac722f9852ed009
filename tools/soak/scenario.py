"""Runs the soak from start to end: warms up, takes a baseline, injects faults under load, and checks the results."""

import time
from collections import Counter
from pathlib import Path
from random import Random

import levels
import reports
from check import Check
from client import NO_ANSWER
from faults import FAULTS
from load import Load
from samples import Samples
from schedule import Schedule
from service import Service
from waiting import wait_until, within

SETTLING_SECONDS = 60


def fault_free_round(service: Service, samples: Samples, when: str) -> Check:
    """Checks that every verdict is right without faults. It also makes each worker clean up after a killed one."""
    load = Load(service.clients)
    load.send([samples.script() for _ in service.workers] + [samples.static() for _ in range(6)])
    load.finish()
    wait_until("the queue was empty", lambda: not service.backlog())
    misses = [miss for check in reports.check(service, load.receipts, faults=0) for miss in check.misses]
    misses += [f"an upload got {answer}" for answer in load.refusals]
    return Check(f"the service works {when}", f"{len(load.receipts)} further submissions", misses)


def strikes(schedule: Schedule) -> Check:
    figures = ", ".join(f"{fault.name} {schedule.struck[fault]}/{schedule.tried[fault]}" for fault in FAULTS)
    misses = [f"no effect was seen of: {fault.name}" for fault in FAULTS if not schedule.struck[fault]]
    return Check("each kind of fault struck work under way", figures, misses)


def refusals(load: Load) -> Check:
    counts = Counter(answer.status for answer in load.refusals)
    figures = ", ".join(f"{status or 'no answer'} {count} times" for status, count in sorted(counts.items()))
    misses = {str(answer) for answer in load.refusals if answer.status not in (NO_ANSWER, 503, 507)}
    return Check("a refusal says to try again", figures, sorted(misses))


def empty(service: Service) -> None:
    service.delete_everything()
    within(SETTLING_SECONDS, lambda: not service.database.count("objects"))


def soak(program: Path, guest_home: Path, weed: Path, folder: Path, submissions: int, seed: int) -> bool:
    started, samples = time.monotonic(), Samples(Random(f"samples {seed}"))
    service = Service(program, guest_home, weed, folder)
    service.start()
    warm_up = fault_free_round(service, samples, "before the faults")
    if warm_up.misses:
        print(f"{warm_up}\nsoak: MISSED, it does not work without faults")
        return False
    empty(service)
    baseline = levels.measure(service)

    load = Load(service.clients)
    schedule = Schedule(service, load, samples, Random(f"faults {seed}"))
    schedule.run(submissions)
    # Anything that is still queued after this wait fails the next checks.
    within(SETTLING_SECONDS * 2, lambda: not service.backlog())
    checks = [strikes(schedule), refusals(load), *reports.check(service, load.receipts, schedule.struck.total())]
    print("", *checks, sep="\n", flush=True)

    service.delete_everything()
    later = [fault_free_round(service, samples, "after the faults")]
    empty(service)
    within(SETTLING_SECONDS, lambda: not any(it.misses for it in levels.compare(baseline, levels.measure(service))), 2)
    later += levels.compare(baseline, levels.measure(service))
    print(*later, sep="\n", flush=True)
    service.stop()

    missed = [check.claim for check in checks + later if check.misses]
    outcome = f"MISSED {len(missed)} of" if missed else "passed all"
    print(f"\nsoak: {outcome} {len(checks + later)} checks, with {len(load.receipts)} submissions and "
          f"{schedule.struck.total()} faults in {time.monotonic() - started:.0f} seconds, seed {seed}")
    return not missed
