"""Runs the service under test: two servers and two workers that share one database and one bucket."""

from pathlib import Path

import client
import network
from bucket import Bucket
from client import Client
from database import Database
from host import Host
from waiting import Stuck, wait_until


class Service:
    """Only the first server and the first worker are ever killed. A restart would hide what the others leak."""

    def __init__(self, program: Path, guest_home: Path, weed: Path, folder: Path) -> None:
        state, logs = folder / "state", folder / "logs"
        state.mkdir()
        state.chmod(0o755)
        logs.mkdir()
        network.make_switch()
        self.database = Database(state / "postgres", logs / "postgres")
        self.bucket = Bucket(weed, state / "s3", logs / "s3")
        self.hosts: list[Host] = []
        for number, name in enumerate(["server-1", "server-2", "worker-1", "worker-2"], 2):
            cable = network.Cable(name, number, state)
            serve = ["serve", "--workers", "0", "--listen", f"{cable.address}:{client.PORT}"]
            arguments = serve if name.startswith("server") else ["worker", "--workers", "1"]
            self.hosts.append(Host(name, cable, program, arguments, state / name, logs / name))
            self.hosts[-1].make_home(guest_home)
        self.servers, self.workers = self.hosts[:2], self.hosts[2:]
        token = self.servers[0].command("token", "create", "soak", "--role", "admin")
        self.clients = [Client(server.cable.address, token) for server in self.servers]
        self.api = self.clients[-1]

    def start(self) -> None:
        for host in self.hosts:
            host.start()
        self.wait_until_well()

    def is_well(self) -> bool:
        for host in self.hosts:
            if (status := host.process.poll()) is not None:
                raise Stuck(f"{host.name} ended by itself with the status {status}; see {host.log}")
        if any(each.health().status != 200 for each in self.clients):
            return False
        able = "workers WHERE problem IS NULL AND seen > now() - interval '2 s'"
        return self.database.count(able) == len(self.workers)

    def wait_until_well(self) -> None:
        wait_until("both servers were healthy and both workers took work", self.is_well)

    def running(self) -> list[list[str]]:
        """Returns the id and attempt of each running analysis."""
        return self.database.rows("SELECT id, attempt FROM analyses WHERE status = 'running'")

    def backlog(self) -> int:
        return self.database.count("submissions WHERE status IN ('queued', 'running')")

    def delete_everything(self) -> None:
        while page := self.api.get("analyses?limit=1000")["analyses"]:
            for summary in page:
                if (answer := self.api.send("DELETE", f"analyses/{summary['id']}")).status != 204:
                    raise Stuck(f"deleting submission {summary['id']} gave {answer}")
        # Objects from interrupted writes are held for six hours, so this expires their holds at once.
        self.database.rows("UPDATE holds SET expires = '-infinity' WHERE expires > now()")

    def stop(self) -> None:
        for host in self.hosts:
            host.process.terminate()
        wait_until("every host had stopped", lambda: all(host.process.poll() is not None for host in self.hosts))
