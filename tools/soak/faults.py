"""Defines the faults. Each breaks one part, repairs it, and returns the effect that it observed, or None."""

import signal
import time
from collections.abc import Callable
from dataclasses import dataclass

import processes
from client import NO_ANSWER
from host import Host
from load import Load
from service import Service
from waiting import within

# The service gives up on the object store after 30 seconds, and a lease runs out after 6.
LONG_STALL_SECONDS, SHORT_STALL_SECONDS, CUT_SECONDS = 35, 5, 12
DOWN_SECONDS, OUTCOME_SECONDS = 2, 60


class Scene:
    """The state at the moment of a fault, when work is under way and `send` submits more."""

    def __init__(self, service: Service, load: Load, worker: Host, is_first: bool, send: Callable[[], None]) -> None:
        self.service, self.load, self.worker, self.is_first, self.send = service, load, worker, is_first, send
        self.running = service.running()
        self.earlier_refusals, self.earlier_uploads = len(load.refusals), len(load.seconds)

    def refused(self, status: int) -> str | None:
        count = sum(answer.status == status for answer in self.load.refusals[self.earlier_refusals:])
        return f"{count} uploads got {status or 'no answer'}" if count else None

    def held_up(self, seconds: float) -> str | None:
        self.load.finish()
        count = sum(taken > seconds for taken in self.load.seconds[self.earlier_uploads:])
        return f"{count} uploads were held up" if count else None

    def interrupted(self) -> str | None:
        """Describes a running analysis that had to be retried or ended with a gap, or returns None."""
        database = self.service.database
        rows = ", ".join(f"({id}, {attempt})" for id, attempt in self.running)
        ran = f"analyses JOIN (VALUES {rows}) earlier (id, was) USING (id)"
        hit = f"{ran} WHERE attempt > was OR status = 'queued' OR digest -> 'gaps' <> '[]'"
        within(OUTCOME_SECONDS, lambda: database.count(hit) or not database.count(f"{ran} WHERE status = 'running'"))
        found = database.rows(f"SELECT id FROM {hit}")
        return f"analysis {found[0][0]} was interrupted" if found else None


def kill_worker(scene: Scene) -> str | None:
    scene.worker.kill()
    scene.send()
    scene.worker.start()
    return scene.interrupted()


def kill_qemu(scene: Scene) -> str | None:
    processes.kill(scene.worker.guests())
    scene.send()
    return scene.interrupted()


def kill_server(scene: Scene) -> str | None:
    server = scene.service.servers[0]
    scene.send()
    # The pause lets the uploads begin, so that the server dies in the middle of them.
    time.sleep(0.01)
    server.kill()
    time.sleep(DOWN_SECONDS)
    server.start()
    return scene.refused(NO_ANSWER)


def kill_database(scene: Scene) -> str | None:
    database = scene.service.database
    recoveries = database.recoveries()
    scene.send()
    database.kill()
    time.sleep(DOWN_SECONDS)
    database.start()
    return scene.held_up(DOWN_SECONDS) if database.recoveries() > recoveries else None


def stall_store(scene: Scene) -> str | None:
    seconds, store = LONG_STALL_SECONDS if scene.is_first else SHORT_STALL_SECONDS, scene.service.bucket.process
    scene.send()
    time.sleep(0.01)
    store.send_signal(signal.SIGSTOP)
    time.sleep(seconds)
    store.send_signal(signal.SIGCONT)
    return scene.held_up(seconds - 1)


def fill_server_disk(scene: Scene) -> str | None:
    with scene.service.servers[-1].full_disk():
        scene.send()
        time.sleep(DOWN_SECONDS)
        within(OUTCOME_SECONDS, lambda: scene.refused(507))
    return scene.refused(507)


def fill_worker_disk(scene: Scene) -> str | None:
    with scene.worker.full_disk():
        scene.send()
        if scene.is_first:
            return scene.interrupted()
        # The disk is freed early, because a run that continues after a failed write could look complete.
        time.sleep(1)
    return scene.interrupted()


def cut_off_worker(scene: Scene) -> str | None:
    scene.worker.cable.cut()
    scene.send()
    time.sleep(CUT_SECONDS)
    # This is checked before reconnecting, since the analysis must be taken away while its worker is cut off.
    effect = scene.interrupted()
    scene.worker.cable.plug()
    return effect


@dataclass(frozen=True)
class Fault:
    name: str
    inject: Callable[[Scene], str | None]
    # The worker that must be running a guest. If None, the fault hits static analyses while they are stored.
    worker: int | None = None


FAULTS = [
    Fault("kill a worker", kill_worker, worker=0),
    Fault("kill QEMU", kill_qemu, worker=1),
    Fault("kill a server", kill_server),
    Fault("kill PostgreSQL", kill_database),
    Fault("stall the object store", stall_store),
    Fault("fill a server's disk", fill_server_disk),
    Fault("fill a worker's disk", fill_worker_disk, worker=1),
    Fault("cut off a worker", cut_off_worker, worker=1),
]
