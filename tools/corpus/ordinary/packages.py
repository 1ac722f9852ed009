"""Debian's packages, downloaded from the host's own sources and unpacked. None is installed."""

import platform
import subprocess
import tempfile
from pathlib import Path


class Failure(Exception):
    """Why the set cannot be gathered, in words for the user."""


def run(command: list[str], folder: Path, advice: str) -> None:
    result = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise Failure(f"`{' '.join(command[:2])}` failed. {advice}\n{result.stderr.strip()}")


class Packages:
    """A folder of NAME.deb and the unpacked NAME/. Each is renamed into place, so an interruption spoils nothing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def archive(self, package: str) -> Path:
        return self.folder / f"{package}.deb"

    def fetch(self, packages: set[str]) -> None:
        missing = sorted(package for package in packages if not self.archive(package).exists())
        if not missing:
            return
        if (platform.freedesktop_os_release().get("VERSION_CODENAME"), platform.machine()) != ("bookworm", "x86_64"):
            raise Failure("the lists name Debian 12's packages, so this needs Debian 12 on x86-64")
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            run(["apt-get", "download", "-qq", *missing], Path(scratch), "Run `apt-get update`, and try again.")
            for download in Path(scratch).glob("*.deb"):
                download.rename(self.archive(download.name.partition("_")[0]))

    def read(self, package: str, path: str) -> bytes:
        tree = self.folder / package
        if not tree.exists():
            archive = self.archive(package)
            with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
                run(["dpkg-deb", "-x", str(archive), "tree"], Path(scratch), f"Remove {archive}, and try again.")
                Path(scratch, "tree").rename(tree)
        # An absolute symbolic link would lead to the host's file.
        file = (tree / path).resolve()
        if not file.is_relative_to(tree.resolve()) or not file.is_file():
            raise Failure(f"the package {package} has no file {path}; correct its line in lists/")
        return file.read_bytes()
