"""Debian and RPM packages."""

import gzip
import hashlib
import struct

from common import NOTE, SCRIPT, TIME, pad, tool

CONTROL = b"""Package: hello
Version: 1.0
Architecture: all
Maintainer: Ann <ann@sender.example>
Description: A greeting
"""
INT16, INT32, STRING, BINARY, STRINGS = 3, 4, 6, 7, 8


def deb(files):
    tree = {f"root/{name}": data for name, data in {"DEBIAN/control": CONTROL, **files}.items()}
    return tool(["dpkg-deb", "--root-owner-group", "-Zxz", "-b", "root", "out.deb"], tree)


def cpio(files):
    archive = b""
    for number, (name, data) in enumerate([*files.items(), ("TRAILER!!!", b"")], 1):
        fields = number, 0o100644, 0, 0, 1, TIME, len(data), 0, 0, 0, 0, len(name) + 1, 0
        archive += pad(b"070701" + b"%08x" * 13 % fields + name.encode() + b"\0", 4) + pad(data, 4)
    return archive


def rpm_header(region, tags):
    index = store = b""
    for tag, (kind, value) in sorted(tags.items()):
        if kind in (INT16, INT32):
            code = "H" if kind == INT16 else "I"
            store = pad(store, struct.calcsize(code))
            data = struct.pack(f">{len(value)}{code}", *value)
        elif kind == BINARY:
            data = value
        else:
            value = [value] if kind == STRING else value
            data = b"".join(text.encode() + b"\0" for text in value)
        index += struct.pack(">4I", tag, kind, len(store), len(value))
        store += data
    count = len(tags) + 1
    index = struct.pack(">4I", region, BINARY, len(store), 16) + index
    store += struct.pack(">IIiI", region, BINARY, -16 * count, 16)
    return b"\x8e\xad\xe8\x01" + struct.pack(">3I", 0, count, len(store)) + index + store


def rpm(folder, name, data, after_install=None):
    payload = gzip.compress(cpio({f".{folder}{name}": data}), mtime=0)
    texts = {1000: "hello", 1001: "1.0", 1002: "1", 1004: "A greeting", 1005: "A greeting", 1014: "MIT",
             1021: "linux", 1022: "noarch", 1044: "hello-1.0-1.src.rpm", 1124: "cpio", 1125: "gzip", 1126: "9"}
    if after_install:
        texts |= {1024: after_install, 1086: "/bin/sh"}
    lists = {1035: hashlib.md5(data).hexdigest(), 1036: "", 1039: "root", 1040: "root", 1117: name, 1118: folder}
    numbers = {1009: len(data), 1028: len(data), 1034: TIME, 1037: 0, 1095: 1, 1096: 1, 1116: 0}
    tags = {1030: (INT16, [0o100644]), 1033: (INT16, [0])}
    tags |= {tag: (STRING, text) for tag, text in texts.items()}
    tags |= {tag: (STRINGS, [text]) for tag, text in lists.items()}
    tags |= {tag: (INT32, [number]) for tag, number in numbers.items()}
    header = rpm_header(63, tags)
    signature = rpm_header(62, {
        273: (STRING, hashlib.sha256(header).hexdigest()),
        1000: (INT32, [len(header + payload)]),
        1004: (BINARY, hashlib.md5(header + payload).digest()),
    })
    lead = struct.pack(">4sBBHH66sHH16x", b"\xed\xab\xee\xdb", 3, 0, 0, 0, b"hello-1.0-1", 1, 5)
    return lead + pad(signature, 8) + header + payload


def build(out):
    note = {"usr/share/doc/hello/note.txt": NOTE}
    out.add("plain.deb", deb(note), "deb", holds=[NOTE], gaps=["not_run"])
    out.add("postinst.deb", deb({**note, "DEBIAN/postinst": SCRIPT}), "deb", holds=[NOTE, SCRIPT], gaps=["not_run"])
    out.ordinary("plain.rpm", rpm("/usr/share/doc/hello/", "note.txt", NOTE), "rpm", holds=[NOTE])
    out.add("scriptlet.rpm", rpm("/usr/bin/", "hello", SCRIPT, "echo installed from http://rpm.example/post\n"), "rpm",
            holds=[SCRIPT], features=["script"], urls=["http://rpm.example/post"])
