"""Word, Excel and PowerPoint 97 files, with only the structures that hold their content, and RTF."""

from common import SCRIPT, pad, u16, u32, wide
from compound import compound, counted, macro, package, package_storage, vba_project


def doc(text, storages):
    start, characters = 0x400, text.encode("cp1252") + b"\r"
    pieces = b"\2" + counted(u32(0, len(characters)) + u16(0) + u32(1 << 30 | 2 * start) + u16(0))
    counts, places = [0] * 22, [0] * 186
    counts[0], counts[3] = start + len(characters), len(characters)
    places[67] = len(pieces)  # lcbClx
    base = u16(0xA5EC, 0xC1, 0, 0x409, 0, 0x1200, 0xBF) + bytes(10) + u32(start, start + len(characters))
    fib = base + u16(14) + bytes(28) + u16(22) + u32(*counts) + u16(93) + u32(*places) + u16(0)
    return compound({None: "00020906-0000-0000-c000-000000000046", "1Table": pieces,
                     "WordDocument": pad(fib.ljust(start, b"\0") + characters, 4096), **storages})


def xls(storages, excel4=False, globals_=b"", cells=None, change=bytes):
    """`globals_` and `cells` are records, and `change` may encrypt the stream."""
    def record(number, data=b""):
        return u16(number, len(data)) + data

    def substream(kind, records):
        return record(0x809, u16(0x600, kind, 0x0DBB, 0x07CC) + u32(0, 6)) + records + record(0x0A)

    def book(offset):
        sheet = record(0x85, u32(offset) + bytes([0, excel4, 6, 0]) + b"Sheet1")
        return substream(5, globals_ + record(0x42, u16(1200)) + record(0xE0, bytes(20)) + sheet)

    # ALERT("hello") on a macro sheet, and otherwise 1+2.
    tokens = b"\x17\5\0hello\x42\1" + u16(0x8076) if excel4 else b"\x1e\1\0\x1e\2\0\3"
    cells = cells or record(0x200, u32(0, 1) + u16(0, 1, 0)) + record(0x06, bytes(20) + u16(len(tokens)) + tokens)
    stream = book(len(book(0))) + substream(0x40 if excel4 else 0x10, cells)
    return compound({None: "00020820-0000-0000-c000-000000000046", "Workbook": change(stream), **storages})


def ppt():
    def record(version, kind, data):
        return u16(version, kind) + counted(data)

    sizes = record(1, 0x3E9, u32(5760, 4320, 4320, 5760, 1, 2, 0, 0) + u16(1, 0) + bytes(4))
    document = record(15, 0x3E8, sizes + record(0, 0x3EA, b""))
    body = document + record(0, 0x1772, u32(1 << 20 | 1, 0))
    edit = record(0, 0xFF5, u32(0, 0x03000000, 0, len(document), 1, 2) + u16(1, 0))
    user = u32(20, 0xE391C05F, len(body)) + u16(3, 0x3F4, 3, 0) + b"Ann" + u32(8) + wide("Ann")
    return compound({None: "64818d10-4f9b-11cf-86ea-00aa00b929e8", "PowerPoint Document": body + edit,
                     "Current User": record(0, 0xFF6, user)})


def rtf(body):
    return (r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0 Arial;}}" + body + r"\pard Hello\par}").encode()


def rtf_package(obfuscated):
    stream = u32(0x501, 2) + counted(b"Package\0") + u32(0, 0) + counted(package("hello.sh", SCRIPT)) + u32(0x501, 0)
    digits = stream.hex()
    if obfuscated:
        # Pieces of odd length, so that the noise falls within bytes too.
        noise = [" ", "\r\n", r"{\*\comment abc123}", "\t", "{}"]
        digits = "".join(digits[at:at + 7].upper() + noise[at % 5] for at in range(0, len(digits), 7))
    return rtf(r"{\object\objemb{\*\objclass Package}\objw100\objh100{\*\objdata " + digits + "}}")


def build(out):
    url = "http://macro.example/hello"
    starts = ["macro", "auto_run"]
    embedded = {"features": ["embedded_file"], "gaps": ["not_run"], "holds": [SCRIPT], "named": ["hello.sh"]}
    out.ordinary("plain.doc", doc("Hello", {}), "doc")
    out.active("macro.doc", doc("Hello", {"Macros": vba_project(macro("AutoOpen", url))}), "doc", starts, urls=[url])
    pool = {"ObjectPool": {"_1000000001": package_storage("hello.sh", SCRIPT)}}
    out.add("package.doc", doc("Hello", pool), "doc", **embedded)
    out.ordinary("plain.xls", xls({}), "xls")
    out.active("macro.xls", xls({"_VBA_PROJECT_CUR": vba_project(macro("Auto_Open", url))}), "xls", starts, urls=[url])
    out.active("excel4.xls", xls({}, excel4=True), "xls", ["excel4_macro"])
    out.ordinary("plain.ppt", ppt(), "ppt")

    out.ordinary("plain.rtf", rtf(r'{\field{\*\fldinst HYPERLINK "https://rtf.example/link"}{\fldrslt Link}}'), "rtf",
                 urls=["https://rtf.example/link"])
    out.add("package.rtf", rtf_package(obfuscated=False), "rtf", **embedded)
    out.add("obfuscated.rtf", rtf_package(obfuscated=True), "rtf", **embedded)
    out.active("template.rtf", rtf(r"{\*\template \u104?\'74tp://template.example/letter.dot}"), "rtf",
               ["external_template"], urls=["http://template.example/letter.dot"])
