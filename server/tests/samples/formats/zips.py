"""ZIP archives, most of them laid out by hand from PKWARE's APPNOTE."""

import zlib

from common import (LONG_SCRIPT, NOTE, OTHER_SCRIPT, SCRIPT, UNKNOWN_PASSWORD, deflate, locked_zip, picture, seven,
                    u16, u32, u64, zip_of)

DATE = (2024 - 1980) << 9 | 1 << 5 | 1
IN_ZIP64 = 0xFFFFFFFF


def fields(name, crc, packed, size, flags, extra, method):
    version = 45 if size == IN_ZIP64 else 20
    return u16(version, flags, method, 0, DATE) + u32(crc, packed, size) + u16(len(name), len(extra))


def local(name, crc, packed, size, flags=0, extra=b"", method=8):
    return b"PK\3\4" + fields(name, crc, packed, size, flags, extra, method) + name + extra


def central(name, crc, packed, size, offset, flags=0, extra=b"", method=8):
    shared = fields(name, crc, packed, size, flags, extra, method)
    return b"PK\1\2" + u16(45) + shared + u16(0, 0, 0) + u32(0, offset) + name + extra


def end(count, size, offset):
    return b"PK\5\6" + u16(0, 0, count, count) + u32(size, offset) + u16(0)


def by_hand(members, unlisted=(), descriptors=False):
    """`members` are pairs of a name's bytes and a content. Those in `unlisted` get no central header."""
    body, listed = b"", []
    for name, data in members:
        packed = deflate(data)
        sizes = zlib.crc32(data), len(packed), len(data)
        if name not in unlisted:
            listed.append(central(name, *sizes, len(body), flags=8 if descriptors else 0))
        if descriptors:
            body += local(name, 0, 0, 0, flags=8) + packed + b"PK\7\x08" + u32(*sizes)
        else:
            body += local(name, *sizes) + packed
    directory = b"".join(listed)
    return body + directory + end(len(listed), len(directory), len(body))


def zip64(name, data):
    packed = deflate(data)
    sizes = zlib.crc32(data), IN_ZIP64, IN_ZIP64
    body = local(name, *sizes, extra=u16(1, 16) + u64(len(data), len(packed))) + packed
    directory = central(name, *sizes, IN_ZIP64, extra=u16(1, 24) + u64(len(data), len(packed), 0))
    record = b"PK\6\6" + u64(44) + u16(45, 45) + u32(0, 0) + u64(1, 1, len(directory), len(body))
    locator = b"PK\6\7" + u32(0) + u64(len(body) + len(directory)) + u32(1)
    return body + directory + record + locator + end(0xFFFF, IN_ZIP64, IN_ZIP64)


def build(out):
    script = {"hello.sh": SCRIPT}
    found = {"holds": [SCRIPT], "named": ["hello.sh"]}
    both = [SCRIPT, OTHER_SCRIPT]
    out.ordinary("plain.zip", zip_of({"docs/": b"", "docs/note.txt": NOTE, "grey.png": picture()}), "zip",
                 holds=[NOTE, picture()], named=["docs/note.txt", "grey.png"])
    out.with_script("zipcrypto.zip", locked_zip(script, "Walnut77"), "zip", passwords=["wrong", "Walnut77"], **found)
    out.with_script("aes.zip", locked_zip(script, "Walnut77", "AES256"), "zip", passwords=["Walnut77"], **found)
    out.add("unknown-password.zip", locked_zip(script, UNKNOWN_PASSWORD), "zip", gaps=["encrypted"])
    out.with_script("zip64.zip", zip64(b"hello.sh", SCRIPT), "zip", **found)
    out.with_script("descriptors.zip", by_hand([(b"note.txt", NOTE), (b"hello.sh", SCRIPT)], descriptors=True),
                    "zip", **found)
    for method in ["Deflate64", "BZip2", "LZMA", "PPMd"]:
        out.with_script(f"{method.lower()}.zip", seven("zip", {"hello.sh": LONG_SCRIPT}, f"-mm={method}"), "zip",
                        holds=[LONG_SCRIPT])
    names = {"cp437": "Übersicht für März.txt", "cp866": "Договор поставки оборудования.txt",
             "gbk": "关于项目会议安排的通知.txt"}
    for charset, name in names.items():
        out.ordinary(f"names-{charset}.zip", by_hand([(name.encode(charset), NOTE)]), "zip", holds=[NOTE],
                     named=[name])

    out.with_script("joined.zip", zip_of(script) + zip_of({"note.txt": NOTE}), "zip", ["hidden_member"],
                    holds=[SCRIPT, NOTE])
    filler = bytes(range(128, 256)) * 4
    out.add("data-around.zip", filler + zip_of(script) + filler, None, **found)
    out.add("zip-appended.png", picture() + zip_of(script), "png", gaps=["not_run"], **found)
    out.with_script("local-only.zip", by_hand([(b"note.txt", NOTE), (b"hello.sh", SCRIPT)], unlisted=[b"hello.sh"]),
                    "zip", ["hidden_member"], holds=[SCRIPT, NOTE])
    out.add("duplicates.zip", by_hand([(b"hello.sh", SCRIPT), (b"hello.sh", OTHER_SCRIPT)]), "zip", holds=both,
            gaps=["not_run"])
    out.add("file-and-folder.zip", zip_of({"bin": SCRIPT, "bin/other.sh": OTHER_SCRIPT}), "zip", holds=both,
            gaps=["not_run"])
    out.with_script("escaping.zip", zip_of({"../../hello.sh": SCRIPT, "/tmp/vivarium-sample.sh": OTHER_SCRIPT}),
                    "zip", ["escaping_name"], holds=both)
    cut = by_hand([(b"note.txt", NOTE), (b"more.txt", b"".join(b"line %d\n" % n for n in range(2000)))])
    out.add("truncated.zip", cut[:len(cut) // 2], "zip", holds=[NOTE], gaps=["corrupt"])
