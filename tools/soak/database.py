"""Runs the PostgreSQL server that all hosts share."""

import shutil
import signal
import subprocess
from pathlib import Path

import processes
from network import HUB
from waiting import Stuck, wait_until

PORT = 5432
URL = f"postgres://vivarium@{HUB}:{PORT}/postgres"
# PostgreSQL's programs get this environment, so that none of the caller's PG* variables applies.
PLAIN = {"LC_ALL": "C"}


class Database:
    def __init__(self, folder: Path, log: Path) -> None:
        self.folder, self.log = folder, log
        servers = Path("/usr/lib/postgresql").glob("*/bin/postgres")
        self.programs = max(servers, key=lambda server: int(server.parts[-3])).parent
        folder.mkdir(mode=0o700)
        shutil.chown(folder, "postgres", "postgres")
        if self.spawn("initdb", "--username=vivarium", "--auth=trust", "--encoding=UTF8", "--locale=C").wait():
            raise Stuck(f"initdb failed; see {log}")
        (folder / "pg_hba.conf").write_text("host all vivarium samenet trust\n")
        self.start()

    def spawn(self, program: str, *arguments: str) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            return subprocess.Popen([self.programs / program, "-D", self.folder, *arguments], cwd="/", env=PLAIN,
                                    user="postgres", group="postgres", extra_groups=[], stdout=log, stderr=log)

    def start(self) -> None:
        self.process = self.spawn("postgres", "-h", HUB, "-p", str(PORT), "-k", "")
        wait_until("PostgreSQL answered", lambda: self.ask("SELECT").returncode == 0)

    def kill(self) -> None:
        """Kills the server and all its backends, so that none finishes its commit."""
        self.process.send_signal(signal.SIGSTOP)
        backends = {backend.pid for backend in processes.descendants(self.process.pid)}
        processes.kill([self.process.pid, *backends])
        self.process.wait()
        wait_until("its backends were gone", lambda: backends.isdisjoint(it.pid for it in processes.everything()))

    def recoveries(self) -> int:
        return self.log.read_text(errors="replace").count("automatic recovery in progress")

    def ask(self, statement: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([self.programs / "psql", "-XAtq", URL, "-c", statement], env=PLAIN,
                              capture_output=True, text=True, check=False)

    def rows(self, statement: str) -> list[list[str]]:
        answer = self.ask(statement)
        if answer.returncode:
            raise Stuck(f"{statement}: {answer.stderr.strip()}")
        return [line.split("|") for line in answer.stdout.splitlines()]

    def count(self, source: str) -> int:
        return int(self.rows(f"SELECT count(*) FROM {source}")[0][0])
