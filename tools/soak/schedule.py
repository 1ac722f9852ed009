"""Divides the submissions into rounds, each with one fault, in an order that the seed decides."""

import time
from collections import Counter
from random import Random

from faults import FAULTS, Fault, Scene
from load import Load
from samples import Samples
from service import Service
from waiting import wait_until, within

SUBMISSIONS_PER_ROUND = 40
# A round needs one submission for each worker beforehand, and enough for both servers during the fault.
LEAST_PER_ROUND = 6
# A run may end just before its fault. A fault that has never had an effect gets this many extra rounds.
EXTRA_ROUNDS = 3
# The longest random delay between the start of work and the fault, so that a fault can hit any stage.
GUEST_DELAY_SECONDS, STATIC_DELAY_SECONDS = 2.5, 0.3


class Schedule:
    def __init__(self, service: Service, load: Load, samples: Samples, random: Random) -> None:
        self.service, self.load, self.samples, self.random = service, load, samples, random
        self.tried: Counter[Fault] = Counter()
        self.struck: Counter[Fault] = Counter()

    def run(self, submissions: int) -> None:
        rounds = FAULTS * max(1, submissions // (SUBMISSIONS_PER_ROUND * len(FAULTS)))
        self.random.shuffle(rounds)
        for number, fault in enumerate(rounds):
            self.round(fault, max(LEAST_PER_ROUND, (submissions + number) // len(rounds)))
        for fault in FAULTS * EXTRA_ROUNDS:
            if not self.struck[fault]:
                self.round(fault, LEAST_PER_ROUND)

    def round(self, fault: Fault, size: int) -> None:
        service, load = self.service, self.load
        worker = service.workers[fault.worker or 0]
        needs_guest = fault.worker is not None
        ahead = len(service.workers) if needs_guest else size // 3
        # A new file for each server comes first, since a repeat may need no object store.
        others = [self.samples.static() for _ in service.servers]
        others += [self.samples.any() for _ in range(size - ahead - len(others))]
        delay = self.random.uniform(0, GUEST_DELAY_SECONDS if needs_guest else STATIC_DELAY_SECONDS)

        def is_busy() -> bool:
            return worker.is_running_a_sample() if needs_guest else bool(service.running())

        self.tried[fault] += 1
        # If the work is over before the fault is due, more is sent and the fault comes sooner.
        for pause in (delay, delay / 4, 0):
            load.send([self.samples.script() if needs_guest else self.samples.static() for _ in range(ahead)])
            load.finish()
            within(60, lambda: is_busy() or not service.backlog(), pause=0.1)
            time.sleep(pause)
            scene = Scene(service, load, worker, not self.struck[fault], lambda: load.send(others))
            if scene.running and is_busy():
                started, effect = time.strftime("%H:%M:%S", time.gmtime()), fault.inject(scene)
                self.struck[fault] += effect is not None
                print(f"{started}  {fault.name}: {effect or 'no effect was seen'}", flush=True)
                break
        else:
            print(f"{'':8}  {fault.name}: left out, since no work was under way", flush=True)
            load.send(others)
        load.finish()
        service.wait_until_well()
        # A short queue is left, so that the workers do not idle between rounds.
        wait_until("the queue was worked off", lambda: service.backlog() <= len(service.workers))
