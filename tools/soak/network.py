"""Builds the soak's private network: a bridge, with a veth pair to each host's network namespace."""

import subprocess
from pathlib import Path

SWITCH = "switch"
# The address of PostgreSQL, the S3 server and the clients. No route leads out of this network.
HUB = "192.0.2.1"


def ip(command: str) -> None:
    subprocess.run(["ip", *command.split()], check=True)


def make_switch() -> None:
    ip("link set dev lo up")
    # A bridge without its own MAC address takes a port's, and changes it when that port is unplugged.
    ip(f"link add name {SWITCH} address 02:00:00:00:00:01 up type bridge")
    ip(f"address add {HUB}/24 dev {SWITCH}")


class Cable:
    def __init__(self, name: str, number: int, folder: Path) -> None:
        self.name, self.address = name, f"192.0.2.{number}"
        namespace = folder / f"{name}.net"
        namespace.touch()
        subprocess.run(["unshare", f"--net={namespace}", "true"], check=True)
        self.enter = ["nsenter", f"--net={namespace}"]
        ip(f"link add name {name} up type veth peer name eth0 netns {namespace}")
        script = f"link set dev lo up\nlink set dev eth0 up\naddress add {self.address}/24 dev eth0\n"
        subprocess.run([*self.enter, "ip", "-batch", "-"], input=script, text=True, check=True)
        self.plug()

    def plug(self) -> None:
        ip(f"link set dev {self.name} master {SWITCH}")

    def cut(self) -> None:
        """Drops all packets but leaves the link up, so that neither end is notified."""
        ip(f"link set dev {self.name} nomaster")
