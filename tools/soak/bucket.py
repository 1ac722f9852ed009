"""Runs the S3 server that all hosts share."""

import json
import subprocess
from pathlib import Path
from urllib.parse import urlencode
from xml.etree import ElementTree

from client import exchange
from network import HUB
from waiting import Stuck, wait_until

PORT = 8333
SETTINGS = f"[storage.s3]\nbucket = 'evidence'\nendpoint = 'http://{HUB}:{PORT}'\n"
KEYS = {"AWS_ACCESS_KEY_ID": "key", "AWS_SECRET_ACCESS_KEY": "secret"}
IDENTITIES = [
    {"name": "vivarium", "credentials": [{"accessKey": "key", "secretKey": "secret"}], "actions": ["Admin"]},
    # The soak's own requests are anonymous, so that they need no signature.
    {"name": "anonymous", "actions": ["Admin"]},
]
# SeaweedFS puts sockets in /tmp under fixed names, which could clash with another instance on this host.
OWN_TMP = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs tmpfs /tmp && exec "$@"', "-"]


class Bucket:
    def __init__(self, weed: Path, folder: Path, log: Path) -> None:
        folder.mkdir()
        (folder / "s3.json").write_text(json.dumps({"identities": IDENTITIES}))
        options = ["-dir=.", f"-ip={HUB}", f"-ip.bind={HUB}", "-master.telemetry=false", "-master.raftHashicorp",
                   "-volume.max=200", "-master.volumeSizeLimitMB=256", "-s3", "-s3.config=s3.json",
                   "-s3.port.iceberg=0", f"-s3.port={PORT}"]
        with log.open("ab") as output:
            self.process = subprocess.Popen([*OWN_TMP, str(weed), "server", *options], cwd=folder, stdout=output,
                                            stderr=output, env={"PATH": "/usr/bin:/bin"})
        wait_until("the bucket was made", lambda: exchange(HUB, PORT, "PUT", "/evidence").status == 200)
        # The first write waits for volumes to be created, which would later look like a stall.
        wait_until("it took an object", lambda: exchange(HUB, PORT, "PUT", "/evidence/first", b"1").status == 200)
        exchange(HUB, PORT, "DELETE", "/evidence/first")

    def objects(self) -> dict[str, int]:
        """Returns the size of each object, by key."""
        sizes: dict[str, int] = {}
        while True:
            answer = exchange(HUB, PORT, "GET", "/evidence?" + urlencode({"marker": max(sizes, default="")}))
            if answer.status != 200:
                raise Stuck(f"the bucket cannot be listed: {answer}")
            page = ElementTree.fromstring(answer.body)
            for entry in page.iterfind("{*}Contents"):
                sizes[entry.findtext("{*}Key", "")] = int(entry.findtext("{*}Size", ""))
            if page.findtext("{*}IsTruncated") != "true":
                return sizes
