"""Writes files and at once does away with them, each in another way. Prints the hash of each."""

import hashlib
import mmap
import os

os.chdir("/tmp")


def content(how, size):
    data = b"\0" + os.urandom(size)
    print(how, hashlib.sha256(data).hexdigest())
    return data


def write(path, data):
    with open(path, "wb") as file:
        file.write(data)


write("a", content("deleted", 3_000_000))
os.remove("a")
write("b", content("overwritten", 300_000))
write("b", content("replaced", 5000))
write("c", content("truncated", 10))
os.rename("c", "b")
os.truncate("b", 0)
write("/dev/shm/d", content("shredded", 5000))
with open("/dev/shm/d", "r+b") as file:
    file.write(bytes(5001))
with open("e", "w+b", buffering=0) as file:
    file.write(content("rewritten-through-its-descriptor", 5000))
    file.seek(0)
    file.write(bytes(5001))
with open("f", "w+b", buffering=0) as file:
    file.write(content("emptied-through-its-descriptor", 5000))
    file.truncate(0)
with open("g", "w+b") as file:
    file.truncate(8001)
    with mmap.mmap(file.fileno(), 0) as mapped:
        mapped.write(content("mapped", 8000))
os.remove("g")
os.write(os.open(".", os.O_TMPFILE | os.O_WRONLY), content("nameless", 100))
os.mkdir("folder")
write("folder/inside", content("moved", 100))
os.rename("folder", "moved")
