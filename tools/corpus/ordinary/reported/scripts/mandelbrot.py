#!/usr/bin/env python3
"""Draw the Mandelbrot set as a greyscale PNG."""
import struct
import sys
import zlib


def shade(c):
    z = 0
    for n in range(32):
        z = z * z + c
        if abs(z) > 2:
            return 255 - n * 8
    return 0


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


size = int(sys.argv[1]) if len(sys.argv) > 1 else 120
rows = b"".join(
    b"\0" + bytes(shade(complex(3 * x / size - 2.2, 3 * y / size - 1.5)) for x in range(size)) for y in range(size)
)
with open("mandelbrot.png", "wb") as f:
    f.write(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", size, size, 8, 0, 0, 0, 0)))
    f.write(chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b""))
print("Wrote mandelbrot.png")
