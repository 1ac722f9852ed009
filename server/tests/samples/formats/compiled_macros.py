"""VBA projects with compiled code, which agrees with their source or not."""

from common import pad, u16, u32
from compound import counted, vba_project
from legacy_office import doc

SOURCE = "Sub Greet()\n    ' Says hello.\n    MsgBox \"hello\", _\n        64\nEnd Sub\n"


def project(source, routine="Greet", called="MsgBox", words="hello", number=64, is_64_bit=False):
    """The compiled code is that of SOURCE, with the given parts. 64-bit Office has three more instructions."""
    more = 3 * is_64_bit
    call = u16(182 + more, len(words)) + pad(words.encode(), 2) + u16(172, number, 0x4000 | 65, 0x202, 2)
    lines = [u16(150) + u32(0), u16(224 + more, 4, 2) + b"hi", call, u16(111)]
    starts = [sum(map(len, lines[:count])) for count in range(len(lines))]
    table = b"".join(u32(0) + u16(len(line), 0) + u32(start) for line, start in zip(lines, starts, strict=True))
    head = b"\1\x16\1" + bytes(14) + u32(32 - (12 if is_64_bit else 10), 0, 64 - 0x3C)
    cache = (head.ljust(32, b"\0") + counted(u16(0, 0x200))).ljust(64, b"\0")
    cache += b"\xfe\xca\1\0" + u16(len(lines)) + table + bytes(10) + b"".join(lines)
    names = b"".join(bytes([len(name), 4]) + name.encode() + bytes(4) for name in [routine, called])
    storages = vba_project(source, cache=cache, platform=3 if is_64_bit else 1)
    storages["VBA"]["_VBA_PROJECT"] = u16(0x61CC, 0xB2) + b"\x80" + bytes(5) + u16(0x101, 2, 0xFF, 0, 0) + names
    return doc("Hello", {"Macros": storages})


def build(out):
    out.active("agrees.doc", project(SOURCE), "doc", ["macro"])
    out.active("agrees-64.doc", project(SOURCE, is_64_bit=True), "doc", ["macro"])
    out.add("longer.doc", project(SOURCE + "Sub Other()\nEnd Sub\n"), "doc", features=["macro"],
            gaps=["not_run", "unsupported"])
    found = {"rules": ["macro-differs-from-source"], "gaps": ["not_run", "unsupported"]}
    url = "http://compiled.example/a"
    out.add("string.doc", project(SOURCE, words=url), "doc", urls=[url], **found)
    for part, value in {"routine": "AutoOpen", "called": "Beep", "number": 16}.items():
        out.add(f"{part}.doc", project(SOURCE, **{part: value}), "doc", **found)
    out.add("removed.doc", project(""), "doc", rules=found["rules"], says=['MsgBox "hello" 64'])
