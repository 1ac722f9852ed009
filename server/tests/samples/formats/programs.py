"""Windows and macOS programs that only return, and files with encoded strings."""

import struct

from common import NOTE, SCRIPT, TIME, b64, pad, u16, u32, u64, wide, zip_of
from mails import signed_data

EXPORTS, IMPORTS, RESOURCES, CERTIFICATES, RUNTIME = 0, 1, 2, 4, 14


class Image:
    """A PE file of two sections: code at 0x1000, and all else at 0x2000."""

    def __init__(self, bits):
        self.bits, self.data, self.directories = bits, b"", {}
        self.words = u64 if bits == 64 else u32

    def next(self):
        return 0x2000 + len(self.data)

    def put(self, data, directory=None):
        address = self.next()
        self.data += pad(data, 8)
        if directory is not None:
            self.directories[directory] = address, len(data)
        return address

    def imports(self, libraries):
        """A function is a name or an ordinal."""
        descriptors = b""
        for library, functions in libraries.items():
            thunks = self.words(*[1 << (self.bits - 1) | each if isinstance(each, int)
                                  else self.put(u16(0) + each + b"\0") for each in functions], 0)
            descriptors += u32(self.put(thunks), 0, 0, self.put(library + b"\0"), self.put(thunks))
        self.put(descriptors + bytes(20), IMPORTS)

    def export(self, library, name):
        tables = self.put(u32(0x1000)), self.put(u32(self.put(name + b"\0"))), self.put(u16(0))
        self.put(u32(0, TIME, 0, self.put(library + b"\0"), 1, 1, 1, *tables), EXPORTS)

    def resource(self, data):
        levels = [(10, 1 << 31 | 24), (101, 1 << 31 | 48), (0x409, 72)]  # RT_RCDATA, its number, its language
        tree = b"".join(bytes(12) + u16(0, 1) + u32(*level) for level in levels)
        self.put(tree + u32(self.next() + 88, len(data), 0, 0) + data, RESOURCES)

    def file(self, overlay=b"", certificate=b"", names=(b".text", b".rdata")):
        code, data = b"\x31\xc0\xc3", pad(self.data, 512)
        if certificate:
            overlay = pad(overlay, 8)
            certificate = pad(u32(8 + len(certificate)) + u16(0x200, 2) + certificate, 8)
            self.directories[CERTIFICATES] = 1024 + len(data) + len(overlay), len(certificate)
        is_64 = self.bits == 64
        optional = u16(0x20B if is_64 else 0x10B, 14) + u32(512, len(data), 0, 0x1000, 0x1000)
        optional += u64(0x140000000) if is_64 else u32(0x2000, 0x400000)
        optional += u32(0x1000, 512) + u16(6, 0, 0, 0, 6, 0) + u32(0, 0x2000 + len(pad(data, 0x1000)), 512, 0)
        optional += u16(3, 0x100) + self.words(1 << 20, 4096, 1 << 20, 4096) + u32(0, 16)
        optional += b"".join(u32(*self.directories.get(n, (0, 0))) for n in range(16))
        coff = u16(0x8664 if is_64 else 0x14C, 2) + u32(TIME, 0, 0) + u16(len(optional), 0x23 if is_64 else 0x103)
        sections = names[0].ljust(8, b"\0") + u32(len(code), 0x1000, 512, 512, 0, 0, 0, 0x60000020)
        sections += names[1].ljust(8, b"\0") + u32(len(self.data), 0x2000, len(data), 1024, 0, 0, 0, 0x40000040)
        headers = b"MZ".ljust(60, b"\0") + u32(64) + b"PE\0\0" + coff + optional + sections
        return pad(headers, 512) + pad(code, 512) + data + overlay + certificate


def native(bits):
    image = Image(bits)
    image.imports({b"KERNEL32.dll": [b"ExitProcess", b"GetTickCount"], b"COMCTL32.dll": [17]})
    return image


def dotnet(literal):
    """An assembly (ECMA-335, partition II) whose Main loads a string, drops it and returns."""
    image = Image(32)
    image.imports({b"mscoree.dll": [b"_CorExeMain"]})
    code = b"\x72" + u32(0x70000001) + b"\x26\x2a"
    main = image.put(bytes([len(code) << 2 | 2]) + code)
    names = b"\0hello.exe\0<Module>\0Greeter\0Samples\0Main\0Object\0System\0mscorlib\0hello\0"

    def at(*texts):
        return u16(*[names.index(b"\0" + text.encode() + b"\0") + 1 if text else 0 for text in texts])

    tables = {
        0x00: [u16(0) + at("hello.exe") + u16(1, 0, 0)],  # Module
        0x01: [u16(1 << 2 | 2) + at("Object", "System")],  # TypeRef
        0x02: [u32(0) + at("<Module>", "") + u16(0, 1, 1),  # TypeDef
               u32(0x100001) + at("Greeter", "Samples") + u16(1 << 2 | 1, 1, 1)],
        0x06: [u32(main) + u16(0, 0x96) + at("Main") + u16(1, 1)],  # MethodDef
        0x20: [u32(0x8004) + u16(1, 0, 0, 0) + u32(0) + u16(0) + at("hello", "")],  # Assembly
        0x23: [u16(4, 0, 0, 0) + u32(0) + u16(0) + at("mscorlib", "") + u16(0)],  # AssemblyRef
    }
    rows = u32(0) + bytes([2, 0, 0, 1]) + u64(sum(1 << n for n in tables), 0) + u32(*map(len, tables.values()))
    rows += b"".join(row for table in tables.values() for row in table)
    text = wide(literal) + b"\0"
    length = bytes([len(text)]) if len(text) < 128 else struct.pack(">H", 0x8000 | len(text))
    streams = {b"#~": rows, b"#Strings": names, b"#US": b"\0" + length + text, b"#GUID": bytes(range(16)),
               b"#Blob": b"\0\3\0\0\1"}
    root = b"BSJB" + u16(1, 1) + u32(0, 12) + b"v4.0.30319\0\0" + u16(0, len(streams))
    start, heaps = len(root) + sum(8 + len(pad(name + b"\0", 4)) for name in streams), b""
    for name, data in streams.items():
        root += u32(start + len(heaps), len(pad(data, 4))) + pad(name + b"\0", 4)
        heaps += pad(data, 4)
    metadata = root + heaps
    image.put(u32(72) + u16(2, 5) + u32(image.put(metadata), len(metadata), 1, 0x06000001) + bytes(48), RUNTIME)
    return image.file()


def macho():
    def command(number, data):
        data = pad(data, 8)
        return u32(number, 8 + len(data)) + data

    def segment(name, address, size, offset, file_size, rights, section=b""):
        return command(0x19, name.ljust(16, b"\0") + u64(address, size, offset, file_size)
                       + u32(rights, rights, len(section) // 80, 0) + section)

    base, entry, code = 1 << 32, 0x800, b"\x31\xc0\xc3"
    names = pad(b"\0_main\0_exit\0", 8)
    symbols = struct.pack("<IBBHQ", 1, 0x0F, 1, 0, base + entry) + struct.pack("<IBBHQ", 7, 1, 0, 0x100, 0)
    text = struct.pack("<16s16sQQ", b"__text", b"__TEXT", base + entry, len(code))
    commands = [
        segment(b"__PAGEZERO", 0, base, 0, 0, 0),
        segment(b"__TEXT", base, 4096, 0, 4096, 5, text + u32(entry, 0, 0, 0, 0x80000400, 0, 0, 0)),
        segment(b"__LINKEDIT", base + 4096, 4096, 4096, len(symbols + names), 1),
        command(0x02, u32(4096, 2, 4096 + len(symbols), len(names))),
        command(0x0B, u32(0, 0, 0, 1, 1, 1) + bytes(48)),
        command(0x0E, u32(12) + b"/usr/lib/dyld\0"),
        command(0x80000028, u64(entry, 0)),
        command(0x0C, u32(24, 2, 0x10000, 0x10000) + b"/usr/lib/libSystem.B.dylib\0"),
    ]
    header = u32(0xFEEDFACF, 0x01000007, 3, 2, len(commands), sum(map(len, commands)), 0x200085, 0)
    return pad((header + b"".join(commands)).ljust(entry, b"\0") + code, 4096) + symbols + names


def build(out):
    imports = ["kernel32.dll!ExitProcess", "kernel32.dll!GetTickCount"]
    plain = native(32).file()
    out.active("plain32.exe", plain, "pe", [], says=imports)
    full, overlay = native(64), pad(zip_of({"note.txt": NOTE}), 8)
    full.export(b"full64.exe", b"SayHello")
    resource = zip_of({"hello.sh": SCRIPT})
    full.resource(resource)
    out.add("full64.exe", full.file(overlay, signed_data()), "pe", says=[*imports, "SayHello"],
            holds=[resource, SCRIPT, NOTE], gaps=["not_run"])
    out.active("packer-sections.exe", native(32).file(names=(b"UPX0", b"UPX1")), "pe", ["packed"])
    url = "http://dotnet.example/hello"
    out.active("dotnet.exe", dotnet(f"A literal that is long enough for a length of two bytes: {url}"), "pe", [],
               urls=[url], says=["A literal that is long enough", "mscoree.dll!_CorExeMain"])
    out.add("hello.macho", macho(), "macho", gaps=["unsupported"], features=[], says=["/usr/lib/libSystem.B.dylib"])

    out.active("invoice.pdf", plain, "pe", ["disguised_name"])
    out.active("double-extension.zip", zip_of({"invoice.pdf.exe": plain}), "zip", ["disguised_name"], holds=[plain])
    out.active("right-to-left.zip", zip_of({"invoice\u202efdp.exe": plain}), "zip", ["disguised_name"], holds=[plain])

    url = "http://powershell.example/hello"
    batch = "@echo off\r\npowershell -nop -enc " + b64(wide(f"Write-Output '{url}'")) + "\r\n"
    out.add("encoded.bat", batch.encode(), None, features=["encoded_powershell"], urls=[url], says=["Write-Output"])
    urls = [f"http://{name}.example/hidden/address" for name in ("utf16", "base64", "hex")]
    hidden = [wide(urls[0]), b64(urls[1].encode()).encode(), urls[2].encode().hex().encode()]
    gap = b"\x81\x02\xfe\x03\0\0\0\0"
    out.add("strings.bin", gap + gap.join(hidden) + gap, None, urls=urls, features=[])
    out.ordinary("plain.txt", NOTE + b"See https://text.example/agenda.\n", "text",
                 urls=["https://text.example/agenda"])
    out.with_script("hello.sh", SCRIPT, "shell")
