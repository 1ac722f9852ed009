"""Payloads, and the containers that several families need."""

import base64
import io
import os
import struct
import subprocess
import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path

SCRIPT = b"#!/bin/sh\necho hello\n"
OTHER_SCRIPT = b"#!/bin/sh\necho goodbye\n"
# Long enough that an archiver does not fall back on storing it.
LONG_SCRIPT = b"#!/bin/sh\n" + b"".join(b"echo hello number %d\n" % n for n in range(200))
NOTE = b"The meeting is on Tuesday, in the small room.\n"
UNKNOWN_PASSWORD = "zK4-never-told-9Qw"
TIME = 1704067200


def u16(*values):
    return struct.pack(f"<{len(values)}H", *values)


def u32(*values):
    return struct.pack(f"<{len(values)}I", *values)


def u64(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def wide(text):
    return text.encode("utf-16-le")


def pad(data, multiple):
    return data + bytes(-len(data) % multiple)


def b64(data):
    return base64.b64encode(data).decode()


def tool(command, files):
    """Runs a program in a folder that holds `files`. Returns the file `out.*` that it wrote, or else its output."""
    with tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            path.chmod(0o755 if data.startswith(b"#!") else 0o644)
        for path in Path(folder).rglob("*"):
            if path.is_dir():
                path.chmod(0o755)
            os.utime(path, (TIME, TIME))
        environment = dict(os.environ, LC_ALL="C.UTF-8", SOURCE_DATE_EPOCH=str(TIME))
        done = subprocess.run(command, cwd=folder, env=environment, check=True, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE)
        written = list(Path(folder).glob("out.*"))
        return written[0].read_bytes() if written else done.stdout


def seven(kind, files, *options):
    return tool(["7zz", "a", f"-t{kind}", *options, f"out.{kind}", *files], files)


def locked_zip(files, password, cipher="ZipCrypto"):
    return seven("zip", files, f"-p{password}", f"-mem={cipher}")


def zip_of(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            method = zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name, (2024, 1, 1, 0, 0, 0)), data, method)
    return buffer.getvalue()


def tar_of(files, form=tarfile.GNU_FORMAT):
    """A member is its content, or the fields of a header that has none."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=form) as archive:
        for name, member in files.items():
            info = tarfile.TarInfo(name)
            info.mtime = TIME
            if isinstance(member, dict):
                for field, value in member.items():
                    setattr(info, field, value)
                archive.addfile(info)
            else:
                info.size = len(member)
                archive.addfile(info, io.BytesIO(member))
    return buffer.getvalue()


def deflate(data):
    return zlib.compress(data, 9, wbits=-15)


def picture():
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(b"\0" + bytes(range(y, y + 64)) for y in range(64))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 64, 64, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def qr_picture(text):
    return tool(["qrencode", "-s", "6", "-o", "-", text], {})


def qr_modules(text):
    """The column and row of each dark module."""
    rows = tool(["qrencode", "-t", "ASCII", "-m", "0", "-o", "-", text], {}).decode().splitlines()
    return [(x, y) for y, row in enumerate(rows) for x, mark in enumerate(row[::2]) if mark == "#"]
