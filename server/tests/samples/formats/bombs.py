"""Archives that are small but meet a limit: on depth, on bytes and on members."""

import gzip
import zlib

from common import NOTE, deflate
from zips import central, end, local


def overlapping(count, size):
    """Every central header leads to the same run of zeros."""
    zeros = bytes(size)
    packed = deflate(zeros)
    sizes = zlib.crc32(zeros), len(packed), size
    body = local(b"zeros000", *sizes) + packed
    directory = b"".join(central(b"zeros%03d" % n, *sizes, 0) for n in range(count))
    return body + directory + end(count, len(directory), len(body))


def crowded(count):
    body, directory = bytearray(), bytearray()
    for n in range(count):
        directory += central(b"%05d" % n, 0, 0, 0, len(body), method=0)
        body += local(b"%05d" % n, 0, 0, 0, method=0)
    return bytes(body + directory) + end(count, len(directory), len(body))


def build(out):
    nested = NOTE
    for _ in range(30):
        nested = gzip.compress(nested, mtime=0)
    out.add("bomb-nested.gz", nested, "gz", gaps=["limit_exceeded"])
    out.add("bomb-overlapping.zip", overlapping(80, 16 << 20), "zip", gaps=["limit_exceeded"])
    out.add("bomb-crowded.zip", crowded(21000), "zip", gaps=["limit_exceeded"])
