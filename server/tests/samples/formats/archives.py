"""7z, RAR, tar, compressed streams, cabinets and disc images."""

import bz2
import gzip
import lzma
import tarfile
import zlib

from common import (LONG_SCRIPT, NOTE, OTHER_SCRIPT, SCRIPT, TIME, UNKNOWN_PASSWORD, seven, tar_of, tool, u16, u32)


def vint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + vint(number >> 7)


def rar5_block(header):
    sized = vint(len(header)) + header
    return u32(zlib.crc32(sized)) + sized


def rar5(files):
    archive = b"Rar!\x1a\x07\x01\x00" + rar5_block(bytes([1, 0, 0]))
    for name, data in files.items():
        # A file header with a data area, a time and a CRC, stored, from Unix.
        header = bytes([2, 2]) + vint(len(data)) + vint(6) + vint(len(data)) + vint(0o100644)
        header += u32(TIME, zlib.crc32(data)) + bytes([0, 1]) + vint(len(name.encode())) + name.encode()
        archive += rar5_block(header) + data
    return archive + rar5_block(bytes([5, 0, 0]))


def rar4_block(kind, flags, rest):
    header = bytes([kind]) + u16(flags, 7 + len(rest)) + rest
    return u16(zlib.crc32(header) & 0xFFFF) + header


def rar4(files):
    archive = b"Rar!\x1a\x07\x00" + rar4_block(0x73, 0, bytes(6))
    for name, data in files.items():
        path = name.replace("/", "\\").encode()
        header = u32(len(data), len(data)) + b"\2" + u32(zlib.crc32(data), 0x58210000) + bytes([20, 0x30])
        archive += rar4_block(0x74, 0x8000, header + u16(len(path)) + u32(0x20) + path) + data
    return archive + rar4_block(0x7B, 0x4000, b"")


def cabinet(files):
    return tool(["gcab", "-c", "-z", "out.cab", *files], files)


def disc(files, *options):
    return tool(["genisoimage", "-quiet", "-no-pad", *options, "-o", "out.iso", "disc"],
                {f"disc/{name}": data for name, data in files.items()})


def build(out):
    note = {"docs/note.txt": NOTE}
    plain = {"holds": [NOTE], "named": ["docs/note.txt"]}
    files = {**note, "bin/hello.sh": SCRIPT, "other.sh": OTHER_SCRIPT}
    found = {"holds": list(files.values()), "named": list(files)}

    out.ordinary("plain.7z", seven("7z", note), "7z", **plain)
    out.with_script("solid.7z", seven("7z", files, "-ms=on"), "7z", **found)
    out.with_script("locked-headers.7z", seven("7z", files, "-pWalnut77", "-mhe=on"), "7z", passwords=["Walnut77"],
                    **found)
    out.add("unknown-password.7z", seven("7z", files, f"-p{UNKNOWN_PASSWORD}", "-mhe=on"), "7z", gaps=["encrypted"])
    out.add("truncated.7z", seven("7z", {"hello.sh": LONG_SCRIPT})[:150], "7z", gaps=["corrupt"])

    out.ordinary("plain.rar", rar5(note), "rar", **plain)
    out.with_script("scripts.rar", rar5(files), "rar", **found)
    out.with_script("old-format.rar", rar4(files), "rar", **found)

    long_name = "a-rather-long-folder-name/" * 5 + "note.txt"
    out.ordinary("plain.tar", tar_of({long_name: NOTE}, tarfile.PAX_FORMAT), "tar", holds=[NOTE], named=[long_name])
    special = {
        "link": {"type": tarfile.SYMTYPE, "linkname": "/nonexistent/target"},
        "null": {"type": tarfile.CHRTYPE, "devmajor": 1, "devminor": 3},
        "pipe": {"type": tarfile.FIFOTYPE},
        "hello.sh": SCRIPT,
        "again.sh": {"type": tarfile.LNKTYPE, "linkname": "hello.sh"},
    }
    out.add("special-members.tar", tar_of(special), "tar", holds=[SCRIPT], gaps=["not_run"])
    out.with_script("escaping.tar", tar_of({"docs/../../hello.sh": SCRIPT}), "tar", ["escaping_name"], holds=[SCRIPT])
    out.add("truncated.tar", tar_of({**note, "more.txt": NOTE * 100})[:2500], "tar", holds=[NOTE], gaps=["corrupt"])

    compressors = {
        "gz": lambda data: gzip.compress(data, mtime=0),
        "bz2": bz2.compress,
        "xz": lzma.compress,
        "zst": lambda data: tool(["zstd", "-q", "-c", "data"], {"data": data}),
    }
    for kind, compress in compressors.items():
        out.with_script(f"scripts.tar.{kind}", compress(tar_of(files)), kind, **found)
    gz = compressors["gz"]
    out.ordinary("note.txt.gz", gz(NOTE), "gz", holds=[NOTE])
    out.with_script("concatenated.gz", gz(SCRIPT[:12]) + gz(SCRIPT[12:]), "gz", holds=[SCRIPT])
    out.add("truncated.gz", gz(b"".join(b"line %d\n" % n for n in range(2000)))[:2000], "gz", gaps=["corrupt"])

    out.ordinary("plain.cab", cabinet(note), "cab", **plain)
    out.with_script("scripts.cab", cabinet(files), "cab", **found)

    out.ordinary("plain.iso", disc(note, "-J", "-r"), "iso", **plain)
    out.add("two-trees.iso", disc(files, "-J", "-hide", "hello.sh", "-hide-joliet", "other.sh"), "iso",
            holds=found["holds"], gaps=["not_run"])
    # genisoimage takes the UDF tree from the Joliet one, so that only UDF lists the scripts.
    out.add("udf.iso", disc(files, "-udf", "-hide", "*.sh"), "iso", gaps=["not_run"], **found)
