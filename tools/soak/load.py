"""Sends samples as a gateway would: through both servers in turn, retrying each until it is acknowledged."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import cycle

from client import Answer, Client
from samples import Sample
from waiting import wait_until

SENDERS_PER_SERVER = 2


@dataclass(frozen=True)
class Receipt:
    id: int
    sample: Sample


class Load:
    def __init__(self, clients: list[Client]) -> None:
        self.senders = cycle([(client, ThreadPoolExecutor(SENDERS_PER_SERVER)) for client in clients])
        self.sending: list[Future[None]] = []
        self.receipts: list[Receipt] = []
        self.refusals: list[Answer] = []
        self.seconds: list[float] = []

    def send(self, samples: list[Sample]) -> None:
        """Starts sending the samples in the background. `finish` waits for them."""
        for sample, (client, sender) in zip(samples, self.senders):
            self.sending.append(sender.submit(self.deliver, client, sample))

    def finish(self) -> None:
        while self.sending:
            self.sending.pop().result()

    def deliver(self, client: Client, sample: Sample) -> None:
        def is_acknowledged() -> bool:
            answer = client.submit(sample)
            if answer.status not in (200, 202):
                self.refusals.append(answer)
                return False
            self.receipts.append(Receipt(answer.json()["id"], sample))
            return True

        started = time.monotonic()
        wait_until(f"{sample.name} was acknowledged", is_acknowledged)
        self.seconds.append(time.monotonic() - started)
