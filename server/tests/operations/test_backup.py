"""Runs the commands in docs/service.md, and checks the restored service.

VIVARIUM is the binary, and VIVARIUM_HOME a home with the guest `debian`. VIVARIUM_TEST_WEED is SeaweedFS.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from rig import ENVIRONMENT, THIEF, Client, Service, archive, borrow, run, wait_until

PAGE = Path(__file__).resolve().parents[3] / "docs/service.md"
PROGRAM, PREPARED = os.environ["VIVARIUM"], Path(os.environ["VIVARIUM_HOME"]).resolve()
KEYS = {"AWS_ACCESS_KEY_ID": "key", "AWS_SECRET_ACCESS_KEY": "secret"}


def steps(heading):
    """The blocks of commands under a heading of the page."""
    section = PAGE.read_text().split(f"\n### {heading}\n")[1].split("\n#")[0]
    return re.findall(r"(?:^    .*\n)+", section, re.MULTILINE)


def follow(step, environment):
    run(["sh", "-euc", step], {name: str(value) for name, value in environment.items()})


def free_ports(count):
    """Below those that the kernel gives to connections, so that none is taken before it is used."""
    ports = []
    for port in range(10_000 + os.getpid() % 1000 * 20, 32_000):
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        ports.append(port)
        if len(ports) == count:
            return ports
    raise AssertionError("no ports are free")


class Backup(unittest.TestCase):
    def start_s3(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory(dir=PREPARED)))
        identity = {"name": "a", "credentials": [{"accessKey": "key", "secretKey": "secret"}], "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
        ports = free_ports(len(names))
        options = ["-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.raftHashicorp",
                   "-volume.max=50", "-master.volumeSizeLimitMB=64", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0",
                   *(f"-{name}={port}" for name, port in zip(names, ports))]
        self.endpoint, self.s3_log = f"http://127.0.0.1:{ports[0]}", folder / "log"
        log = self.enterContext(self.s3_log.open("w"))
        command = [os.environ["VIVARIUM_TEST_WEED"], "server", *options]
        self.weed = self.enterContext(subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=log, stderr=log))
        self.addCleanup(self.weed.kill)

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(dir=PREPARED)))
        self.old, self.new = borrow(PREPARED, self.folder / "old"), self.folder / "new"
        self.backup = self.folder / "backup"

    def store_work(self, service, samples):
        self.admin, self.gateway = service.token("soc", "admin"), service.token("gateway", "submit")
        self.revoked = service.token("former", "admin")
        service.command("token", "revoke", "former")
        admin, gateway = Client(service, self.admin), Client(service, self.gateway)
        self.done = [gateway.submit(name, content) for name, content in samples.items()]
        self.done.append(admin.submit("notes.zip", archive({"a.txt": "See https://wiki.example/", "b.txt": "Hello"})))
        for id in self.done:
            admin.finished(id)
        admin.override(self.done[-1], "malicious")
        service.command("rules", "allow", "domain", "intranet.example", "--reason", "Ours")

    def queue_work(self, service):
        """The service has no worker."""
        admin = Client(service, self.admin)
        self.queued = admin.submit("later.txt", b"See https://later.example/")
        self.assertEqual(admin.get(f"analyses/{self.queued}")["status"], "queued")
        self.before = self.stored(admin)

    def stored(self, admin):
        analyses = [(admin.finished(id), admin.report(id), admin.evidence(id, self.folder)) for id in self.done]
        return analyses, admin.get("rules")["allowed"]

    def check_restored(self, environment=None):
        self.assertEqual((self.new / "authority/authority.json").read_bytes(),
                         (PREPARED / "authority/authority.json").read_bytes())
        self.assertFalse((self.new / "guests").exists())
        # Building them again would take minutes.
        borrow(PREPARED, self.new, ["guests"])
        with Service(PROGRAM, self.new, 1, environment) as service:
            admin, gateway = Client(service, self.admin), Client(service, self.gateway)
            self.assertEqual(Client(service, self.revoked).send("GET", "analyses")[0], 401)
            self.assertEqual([gateway.send("GET", f"analyses/{id}")[0] for id in (self.done[0], self.done[-1])],
                             [200, 404])
            self.assertEqual(self.stored(admin), self.before)
            self.assertIn("intranet.example", json.dumps(admin.get("rules")["allowed"]))
            overridden = admin.finished(self.done[-1])
            self.assertEqual([overridden["verdict"], overridden["machine_verdict"]], ["malicious", "clean"])
            self.assertEqual(admin.finished(self.queued)["verdict"], "clean")
            self.assertEqual([it["id"] for it in admin.get("analyses?q=domain:later.example")["analyses"]],
                             [self.queued])
            self.assertEqual(admin.finished(admin.submit("new.txt", b"New"))["id"], self.queued + 1)

    def test_the_private_cluster_and_a_folder(self):
        [back_up], [restore] = steps("Back up the home"), steps("Restore the home")
        with Service(PROGRAM, self.old, 1) as service:
            self.store_work(service, {"thief.sh": THIEF})
            self.assertEqual(Client(service, self.admin).report(self.done[0])["runs"][0]["stdout"], "42\n")
        with Service(PROGRAM, self.old, 0) as service:
            self.queue_work(service)
            with self.assertRaisesRegex(AssertionError, "failed to get lock"):
                follow(back_up, {"VIVARIUM_HOME": self.old, "backup": self.folder / "too-early"})
        follow(back_up, {"VIVARIUM_HOME": self.old, "backup": self.backup})
        shutil.rmtree(self.old)
        follow(restore, {"VIVARIUM_HOME": self.new, "backup": self.backup})
        self.check_restored()

    def test_your_own_database_and_s3(self):
        [while_running, when_stopped], [restore] = steps("Back up the three parts"), steps("Restore the three parts")
        self.start_s3()
        endpoint, database = self.endpoint, self.start_database()
        remote = {"TYPE": "s3", "PROVIDER": "Other", "ENDPOINT": endpoint, "ACCESS_KEY_ID": "key",
                  "SECRET_ACCESS_KEY": "secret"}
        rclone = {"RCLONE_CONFIG": "/dev/null", **{f"RCLONE_CONFIG_STORE_{key}": it for key, it in remote.items()}}
        old, new = [{**KEYS, **rclone, "DATABASE_URL": database(name), "VIVARIUM_HOME": str(self.folder / name),
                     "bucket": f"store:evidence/{name}", "backup": str(self.backup)} for name in ("old", "new")]
        self.wait_for_bucket(rclone)
        settings = f"[storage.s3]\nbucket = 'evidence'\nprefix = 'old'\nendpoint = '{endpoint}'\n"
        (self.old / "vivarium.toml").write_text(settings)

        with Service(PROGRAM, self.old, 1, old) as service:
            self.store_work(service, {"note.txt": b"A note"})
            admin = Client(service, self.admin)
            deleted = admin.finished(admin.submit("brief.txt", b"Deleted between the two copies"))
            follow(while_running, old)
            self.assertTrue(any(self.backup.rglob(deleted["sha256"])))
            admin.read(f"analyses/{deleted['id']}", "DELETE")
            wait_until("its object was removed",
                       lambda: deleted["sha256"] not in run(["rclone", "lsf", "-R", old["bucket"]], rclone))
        with Service(PROGRAM, self.old, 0, old) as service:
            self.queue_work(service)
        follow(when_stopped, old)
        self.assertFalse(any(self.backup.rglob(deleted["sha256"])))
        shutil.rmtree(self.old)

        follow(restore, new)
        restored = self.new / "vivarium.toml"
        restored.write_text(restored.read_text().replace("'old'", "'new'"))
        self.check_restored(new)

    def start_database(self):
        """Another home's private cluster stands for the operator's. Returns a maker of databases, which gives URLs."""
        lender = self.folder / "database"
        self.enterContext(Service(PROGRAM, lender, 0))
        # A socket's path must be short.
        link = Path(self.enterContext(tempfile.TemporaryDirectory(dir="/tmp"))) / "socket"
        link.symlink_to(lender / "postgres/data")

        def create(name):
            run(["createdb", "--host", link, "--username", "vivarium", name])
            return f"postgres:///{name}?user=vivarium&host={link}"
        return create

    def wait_for_bucket(self, rclone):
        def takes_an_object():
            self.assertIsNone(self.weed.poll(), self.s3_log.read_text()[-3000:])
            copy = ["rclone", "copy", "--retries=1", "--low-level-retries=1", PAGE, "store:evidence/first"]
            return subprocess.run(copy, env={**ENVIRONMENT, **rclone}, capture_output=True).returncode == 0
        wait_until("the bucket took an object", takes_an_object)
