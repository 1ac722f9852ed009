"""Help files, app packages, installers, and scripts that are bundled with their interpreter."""

import hashlib
import json
import lzma
import marshal
import struct
import zlib

import autoit
from common import (LONG_SCRIPT, NOTE, OTHER_SCRIPT, SCRIPT, TIME, UNKNOWN_PASSWORD, pad, tool, u16, u32, u64, wide,
                    zip_of)
from programs import native

URL = "https://installer.example/next"


def chm(files):
    """A help file whose members are all in its uncompressed section."""
    def number(value, last=0):
        return (number(value >> 7, 128) if value > 127 else b"") + bytes([value & 127 | last])

    entries, content = b"", b""
    names = u16(18, 1, 12) + wide("Uncompressed\0")
    files = {**{f"/{name}": data for name, data in sorted(files.items())}, "::DataSpace/NameList": names}
    for name, data in files.items():
        entries += number(len(name)) + name.encode() + number(0) + number(len(content)) + number(len(data))
        content += data
    free = 4096 - 20 - len(entries)
    chunk = (b"PMGL" + u32(free, 0, 2**32 - 1, 2**32 - 1) + entries).ljust(4094, b"\0") + u16(len(files))
    directory = b"ITSP" + u32(1, 84, 10, 4096, 2, 1, 2**32 - 1, 0, 0, 2**32 - 1, 1, 0x409) + bytes(16) + u32(84)
    directory += b"\xff" * 12 + chunk
    start = 96 + 24 + len(directory)
    header = b"ITSF" + u32(3, 96, 1, 0, 0x409) + bytes(32) + u64(96, 24, 120, len(directory), start)
    return header + u32(0x1FE, 0) + u64(start + len(content), 0) + directory + content


def msix(files, application=""):
    manifest = f'<?xml version="1.0"?><Package><Applications>{application}</Applications></Package>'
    return zip_of({**files, "AppxManifest.xml": manifest, "AppxBlockMap.xml": '<?xml version="1.0"?><BlockMap/>',
                   "[Content_Types].xml": '<?xml version="1.0"?><Types/>'})


def nsis(compressor):
    script = f"""SetCompressor {compressor}
        OutFile out.exe
        Section
        SetOutPath $TEMP
        File long.sh
        File note.txt
        File /oname=run.sh a.sh
        File /oname=run.sh b.sh
        ExecShell open "{URL}"
        Exec "$TEMP\\run.sh"
        WriteUninstaller $TEMP\\remove.exe
        SectionEnd
        Section Uninstall
        SectionEnd"""
    files = {"a.nsi": script.encode(), "long.sh": LONG_SCRIPT, "note.txt": NOTE, "a.sh": SCRIPT,
             "b.sh": OTHER_SCRIPT * 9}
    return tool(["makensis", "-V1", "a.nsi"], files)


def rc4(key, data):
    """Inno Setup drops the first 1,000 bytes of the key stream."""
    state, j, stream = list(range(256)), 0, bytearray()
    for i in range(256):
        j = (j + state[i] + key[i % len(key)]) % 256
        state[i], state[j] = state[j], state[i]
    j = 0
    for step in range(1, 1001 + len(data)):
        i = step % 256
        j = (j + state[i]) % 256
        state[i], state[j] = state[j], state[i]
        stream.append(state[(state[i] + state[j]) % 256])
    return bytes(a ^ b for a, b in zip(data, stream[1000:], strict=True))


def inno(files, password=None, version="5.5.0"):
    """The data of an Inno Setup 5.5 installer, behind a program that only returns."""
    def strings(*texts, count):
        return b"".join(u32(2 * len(text)) + wide(text) for text in texts) + bytes(4 * (count - len(texts)))

    def block(data):
        options = {"id": lzma.FILTER_LZMA1, "dict_size": 1 << 16}
        packed = b"\x5d" + u32(1 << 16) + lzma.compress(data, lzma.FORMAT_RAW, filters=[options])
        fields = u32(len(packed) + 4) + b"\1"
        return u32(zlib.crc32(fields)) + fields + u32(zlib.crc32(packed)) + packed

    salt, chunks, entries, places = b"saltsalt", b"", b"", b""
    for number, (name, data) in enumerate(files.items()):
        entries += strings("", name, count=10) + bytes(20) + u32(number, 0) + u64(0) + u16(0xFFFF) + bytes(5)
        places += u32(0, 0, len(chunks)) + u64(0, len(data), len(data)) + hashlib.sha1(data).digest()
        places += u64((TIME + 11644473600) * 10**7, 0) + u16(0x40 if password else 0)
        chunks += b"zlb\x1a" + (salt + rc4(hashlib.sha1(salt + wide(password)).digest(), data) if password else data)
    header = strings("Hello", count=31) + u32(*[0] * 7, len(files), len(files), *[0] * 5, 1, 0) + bytes(32)
    header += hashlib.sha1(b"PasswordCheckHash" + salt + wide(password or "")).digest() + salt + u64(0) + u32(1)
    header += bytes(18) + u64(1 << 10 | 1 << 37 if password else 0)[:6]
    run = strings(URL, count=13) + bytes(27)
    script = f"Inno Setup Setup Data ({version}) (u)".encode().ljust(64, b"\0")
    script += block(header + entries + run + bytes(12 if password else 8)) + block(places)
    program = native(32).file()
    start = len(program) + 44
    table = b"rDlPtS\xcd\xe6\xd7{\x0b*" + u32(1, 0, 0, 0, 0, start + len(chunks), start)
    pointer = b"Inno" + u32(len(program), len(program) ^ 0xFFFFFFFF)
    return program[:0x30] + pointer + program[0x3C:] + table + u32(zlib.crc32(table)) + chunks + script


def pyinstaller(loader, files, spoil=None):
    def code(source):
        return b"\xe3" + marshal.dumps(compile(source, "a.py", "exec"))[1:]

    module = zlib.compress(code("NEXT = 'https://module.example/next'"))
    modules = b"PYZ\0\xa7\r\r\n" + struct.pack(">I", 12 + len(module)) + module
    modules += marshal.dumps([("helper", (0, 12, len(module))), ("helper.again", (0, 12, len(module)))])
    entries = [("main", b"s", code(f"print('{URL}')")), ("PYZ.pyz", b"z", modules), ("pyi-option", b"o", b"")]
    body = table = b""
    for name, kind, data in entries + [(name, b"x", data) for name, data in files.items()]:
        packed = data if kind == b"z" else b"spoilt" if name == spoil else zlib.compress(data)
        label = pad(name.encode() + b"\0", 16)
        table += struct.pack(">4I?c", 18 + len(label), len(body), len(packed), len(data), kind != b"z", kind) + label
        body += packed
    sizes = struct.pack(">4I64s", len(body + table) + 88, len(body), len(table), 311, b"python311.dll")
    return loader + body + table + b"MEI\x0c\x0b\x0a\x0b\x0e" + sizes


def help_and_packages(out):
    page = b"<html><body><p>Press F1 for help.</p></body></html>"
    out.ordinary("plain.chm", chm({"index.htm": page, "#SYSTEM": u32(3) + bytes(range(40))}), "chm",
                 pairs={"index.htm": page})
    out.with_script("script-as-table.chm", chm({"#SYSTEM": SCRIPT}), "chm", holds=[SCRIPT])
    shortcut = b"""<html><object id="x" classid="clsid:adb880a6-d8ff-11cf-9377-00aa003b7a11">
        <param name="Command" value="ShortCut"><param name="Item1" value=",cmd.exe,/c echo hello"></object>
        <script>x.Click();</script></html>"""
    out.add("shortcut.chm", chm({"index.htm": shortcut, "hello.sh": SCRIPT}), "chm", holds=[shortcut, SCRIPT],
            rules=["shortcut-runs-command"], says=["cmd.exe /c echo hello"], gaps=["not_run", "unsupported"])
    out.add("cut.chm", chm({"index.htm": page})[:2000], "chm", gaps=["corrupt"])

    program = native(64).file()
    settings = json.dumps({"applications": [{"id": "App", "startScript": {"scriptPath": "first.ps1"}}]})
    package = msix({"word/My%20App.exe": program, "config.json": settings, "first.ps1": "Write-Host 'hello'\r\n"},
                   '<Application Id="App" Executable="word\\My App.exe"/>')
    found = {"pairs": {"word/My App.exe": program}, "says": ["powershell.exe -File first.ps1"], "features": ["command"],
             "gaps": ["not_run", "unsupported"]}
    out.add("app.msix", package, "msix", **found)
    bundle = zip_of({"app.msix": package, "AppxMetadata/AppxBundleManifest.xml": '<?xml version="1.0"?><Bundle/>'})
    out.add("app.msixbundle", bundle, "msix", **found)


def build(out):
    help_and_packages(out)
    packed = {"features": ["packed"], "gaps": ["not_run"]}
    for compressor in "zlib", "lzma", "bzip2", "/SOLID zlib", "/SOLID lzma":
        strings = {} if compressor == "bzip2" else {"urls": [URL], "says": ["$TEMP\\run.sh"]}
        out.add(f"nsis-{compressor.replace('/SOLID ', 'solid-')}.exe", nsis(compressor), "pe", **packed, **strings,
                pairs={"$TEMP/long.sh": LONG_SCRIPT, "$TEMP/note.txt": NOTE}, holds=[SCRIPT, OTHER_SCRIPT * 9])
    out.add("nsis-cut.exe", nsis("zlib")[:-900], "pe", gaps=["corrupt", "not_run"])

    files = {"{app}\\note.txt": NOTE, "{tmp}\\hello.sh": SCRIPT}
    found = {"pairs": {"app/note.txt": NOTE, "tmp/hello.sh": SCRIPT}, "urls": [URL], **packed}
    out.add("inno.exe", inno(files), "pe", **found)
    out.add("inno-locked.exe", inno(files, "infected"), "pe", says=['"password":"infected"'], **found)
    out.add("inno-unknown-password.exe", inno(files, UNKNOWN_PASSWORD), "pe", gaps=["encrypted", "not_run"],
            never=['"password":'])
    out.add("inno-damaged.exe", inno(files).replace(b"Tuesday", b"Monday!"), "pe", gaps=["corrupt", "not_run"])
    out.add("inno-newer.exe", inno(files, version="9.9.0"), "pe", gaps=["not_run", "unsupported"], urls=[URL])

    files = {"data\\note.txt": NOTE, "hello.sh": SCRIPT}
    found = {"urls": [URL, "https://module.example/next"], "named": ["main.pyc", "PYZ.pyz/helper.again.pyc"]}
    for kind, loader in {"pe": native(64).file(), "elf": tool(["cat", "/usr/bin/true"], {})}.items():
        out.add(f"pyinstaller-{kind}.exe", pyinstaller(loader, files), kind, gaps=["not_run"], **found,
                pairs={"data/note.txt": NOTE, "hello.sh": SCRIPT})
    out.add("pyinstaller-damaged.exe", pyinstaller(native(64).file(), files, "data\\note.txt"), "pe",
            gaps=["corrupt", "not_run"], holds=[SCRIPT], **found)

    files = {"C:\\work\\hello.sh": LONG_SCRIPT}
    found = {"pairs": {"script.au3": autoit.source(URL), "hello.sh": LONG_SCRIPT}, "urls": [URL]}
    image = native(32)
    image.resource(autoit.compiled(6, URL, files))
    out.add("autoit.exe", image.file(), "pe", **packed, **found)
    out.add("autoit-old.exe", native(32).file(autoit.compiled(5, URL, files)), "pe", **packed, **found)
    out.add("script.a3x", bytes(range(256)) + autoit.compiled(6, URL, files), "autoit", **found,
            gaps=["not_run", "unsupported"])
    out.add("autoit-cut.exe", native(32).file(autoit.compiled(6, URL, files)[:-100]), "pe", urls=[URL],
            gaps=["corrupt", "not_run"])
