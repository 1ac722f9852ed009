"""The smallest files of the types that cannot act, which must not pass for unknown data."""

import io
import sqlite3
import struct
import wave

from common import picture, tool, u16, u32, wide
from mails import der, signed_data
from pdfs import pdf


def big(*values):
    return struct.pack(f">{len(values)}I", *values)


def sound():
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(bytes(range(256)))
    return buffer.getvalue()


def database():
    connection = sqlite3.connect(":memory:")
    connection.execute("create table notes (line)")
    return connection.serialize()


def font():
    tags = [b"cmap", b"glyf", b"head", b"hhea", b"hmtx", b"loca", b"maxp", b"name"]
    entries = b"".join(tag + big(0, 140 + 8 * number, 8) for number, tag in enumerate(tags))
    return big(0x10000, len(tags) << 16, 0) + entries + bytes(range(64))


def build(out):
    filler = bytes(range(200))
    for kind, data in {
        "wav": sound(),
        "mp3": (b"\xff\xfb\x90\0" + bytes(413)) * 4,
        "ogg": (b"OggS" + bytes(22) + b"\1\xc8" + filler) * 2,
        "tif": tool(["sh", "-c", "pdftoppm -tiff -r 10 -singlefile in.pdf out"], {"in.pdf": pdf()}),
        "ico": u16(0, 1, 1) + bytes(8) + u32(len(picture()), 22) + picture(),
        "emf": u32(1, 88) + bytes(32) + b" EMF" + bytes(44) + u32(14, 20, 0, 16, 20),
        "wmf": u16(1, 9, 0x300) + bytes(12) + u32(5) + u16(0x214, 1, 1) + u32(3) + u16(0),
        "ttf": font(),
        "icc": big(240) + bytes(32) + b"acsp" + filler,
        "der": signed_data(),
        "pgp": b"\x88\xc9\4" + filler,
        "sqlite": database(),
        "mo": u32(0x950412DE, 0, 1, 28, 36, 0, 44, 1, 44, 1, 46) + b"a\0b\0",
        "appledouble": big(0x51607, 0x20000) + bytes(16) + b"\0\1" + big(9, 38, 200) + filler,
        "dsstore": b"\0\0\0\1Bud1" + big(32, 32, 32) + bytes(24) + b"\4DSDB" + bytes(23),
        "settings": wide("Printer").ljust(64, b"\0") + u16(0x401, 0, 220, 200) + bytes(148) + filler,
        "blank": bytes(4096),
    }.items():
        out.ordinary(f"file-{kind}", data, kind)
    out.ordinary("font1.odttf", bytes(byte ^ 0x5A for byte in font()[:32]) + font()[32:], "ttf")
    out.ordinary("layout-cache", bytes.fromhex("01000100 70560000 00" + "50090000 04 17000000" * 9 + "00"), "settings")
    enclosing = der(0x30, der(6, bytes.fromhex("2a864886f70d010701")), der(0xA0, der(4, filler[:100])))
    out.add("signed.p7m", der(0x30, der(2, b"\1"), enclosing), "data")
