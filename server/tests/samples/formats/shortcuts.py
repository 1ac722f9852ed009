"""Windows shortcuts (MS-SHLLINK) and OneNote sections (MS-ONESTORE)."""

from common import SCRIPT, b64, pad, picture, u16, u32, u64, wide
from compound import guid


def id_list(path):
    """My Computer, the drive, and then each folder and the file."""
    drive, *names = path.split("\\")
    items = [b"\x1f\x50" + guid("20d04fe0-3aea-1069-a2d8-08002b30309d"), f"/{drive}\\".encode().ljust(23, b"\0")]
    for number, name in enumerate(names, 1):
        kind, attributes = (0x32, 0x20) if number == len(names) else (0x31, 0x10)
        items.append(u16(kind) + u32(0, 0) + u16(attributes) + pad(name.encode() + b"\0", 2))
    data = b"".join(u16(len(item) + 2) + item for item in items) + u16(0)
    return u16(len(data)) + data


def link_info(path):
    volume = u32(17, 3, 0x12345678, 16) + b"\0"
    base = path.encode() + b"\0"
    suffix_at = 28 + len(volume) + len(base)
    return u32(suffix_at + 1, 28, 1, 28, 28 + len(volume), 0, suffix_at) + volume + base + b"\0"


def shortcut(path, arguments, with_info=True):
    # HasLinkTargetIDList, HasArguments, HasIconLocation and IsUnicode.
    flags = 0xE1 | (2 if with_info else 0)
    header = u32(76) + guid("00021401-0000-0000-c000-000000000046") + u32(flags, 0x20) + bytes(24) + u32(0, 0, 7)
    strings = b"".join(u16(len(text)) + wide(text) for text in (arguments, r"%SystemRoot%\System32\shell32.dll"))
    return header + bytes(12) + id_list(path) + (link_info(path) if with_info else b"") + strings + u32(0)


def onenote(files, properties=None, is_locked=False):
    """A section whose root list leads to a list of FileDataStoreObjects. With `properties`, which are strings by their
    ids, it also has one object, which holds the first file."""
    def node(number, base_type, data):
        return u32(1 << 31 | base_type << 27 | (4 + len(data)) << 10 | number) + data

    def fragment(number, nodes):
        return pad(u64(0xA4567AB1F5F7F4C4) + u32(number, 0) + nodes, 4) + nil + u64(0x8BC215C38233BA4B)

    def place(data):
        reference = u64(1024 + len(body)) + u32(len(data))
        body.extend(pad(data, 8))
        return reference

    nil, body, nodes = u64(2 ** 64 - 1) + u32(0), bytearray(), b""
    for number, data in enumerate(files, 1):
        stored = pad(guid("bde316e7-2665-4511-a4c4-8d4d0b7a9eac") + u64(len(data)) + bytes(12) + data, 8)
        nodes += node(0x94, 1, place(stored + guid("71fba722-0f79-4a0b-bb13-899256426b24")) + u32(number, 0, 0, 0))
    if properties:
        ids = u32(1 << 31 | 1, 7) + u16(len(properties) + 1) + u32(0x20001D9B, *properties)
        values = b"".join(u32(len(value)) + value for value in properties.values())
        names = ["<ifndf>{00000001-0000-0000-0000-000000000000}", ".bin"]
        group = node(0x72, 0, u32(7, 0) + b"\1" + b"".join(u32(len(name)) + wide(name) for name in names))
        group += node(0xA4, 1, place(ids + values) + u32(8, 0x60035) + bytes(2)) + node(0x7C, 1, nil) * is_locked
        nodes += node(0xB0, 2, place(fragment(0x12, group)))
    root = place(fragment(0x10, node(0x90, 2, place(fragment(0x11, nodes)))))
    log = place(u32(0x10, 1, 0x11, len(files), 1, 0) + nil)
    header = guid("7b5c52e4-d88c-4da7-aeb1-5378d02996d3") + bytes(range(16)) + bytes(16)
    header += guid("109add3f-911b-49f5-a5d0-1791edc8aed8") + u32(0x2A, 0x2A, 0x2A, 0x2A)
    header += u32(0, 0, 0xFFFFFFFF, 0, 1, 0) + u64(0) + u32(0xFFFFFFFF, 0, 0, 0) + bytes(20)
    header += nil + log + root + nil + u64(1024 + len(body))
    return header.ljust(1024, b"\0") + body


def build(out):
    url = "http://shortcut.example/hello"
    out.active("command.lnk", shortcut(r"C:\Windows\System32\cmd.exe", f"/c echo {url}"), "lnk", ["command"],
               urls=[url], says=["cmd.exe"])
    encoded = shortcut(r"C:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe",
                       " " * 300 + "-NoProfile -EncodedCommand " + b64(wide(f"Write-Output '{url}'")), with_info=False)
    out.active("powershell.lnk", encoded, "lnk", ["command", "encoded_powershell"], urls=[url],
               says=["powershell.exe", "Write-Output"])
    out.add("picture.one", onenote([picture()]), "onenote", holds=[picture()], gaps=["unsupported"])
    out.add("link.one", onenote([]) + b"\0" + wide("See http://paypa1.test/a\0"), "onenote",
            rules=["link-imitates-name"])
    out.add("script.one", onenote([picture(), SCRIPT]), "onenote", features=["embedded_file"], holds=[SCRIPT],
            gaps=["not_run", "unsupported"])
    page = {0x1C001C22: wide("Grüße, see https://wide.example/a"), 0x1C003498: b"or https://narrow.example/a",
            0x1C001E20: wide("https://picture.example/a\0")}
    out.ordinary("page.one", onenote([], page), "onenote", named=["text.txt"],
                 urls=[f"https://{name}.example/a" for name in ["wide", "narrow", "picture"]])
    out.add("named.one", onenote([b"rem hello"], {0x1C001D9C: wide("open.bat\0")}), "onenote", named=["open.bat"],
            features=["embedded_file"], gaps=["not_run"])
    out.add("locked.one", onenote([], page, is_locked=True), "onenote", gaps=["encrypted"])
