"""Writers for compound files (MS-CFB), embedded packages (MS-OLEDS) and VBA projects (MS-OVBA)."""

from uuid import UUID

from common import pad, u16, u32, u64, wide

FREE, END, FAT_SECTOR = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD
PACKAGE = "0003000c-0000-0000-c000-000000000046"
PROJECT_ID = "{00000000-0000-0000-0000-000000000000}"


def guid(text):
    return UUID(text).bytes_le


class Sectors:
    def __init__(self, size):
        self.size, self.data, self.table = size, b"", []

    def store(self, data):
        if not data:
            return END
        first = len(self.table)
        self.data += pad(data, self.size)
        self.table += [*range(first + 1, len(self.data) // self.size), END]
        return first


def table(entries):
    return u32(*entries, *[FREE] * (-len(entries) % 128))


def compound(tree):
    """A storage is a dict from names to bytes or storages, with its class ID under the key None."""
    large, small, entries = Sectors(512), Sectors(64), []

    def balance(numbers, black_levels):
        if not numbers:
            return FREE
        middle = len(numbers) // 2
        entries[numbers[middle]].update(left=balance(numbers[:middle], black_levels - 1), black=black_levels > 0,
                                        right=balance(numbers[middle + 1:], black_levels - 1))
        return numbers[middle]

    def enter(name, node):
        number = len(entries)
        entry = dict(name=name, kind=1, black=True, left=FREE, right=FREE, child=FREE, clsid=bytes(16), start=0, size=0)
        entries.append(entry)
        if isinstance(node, dict):
            names = sorted(filter(None, node), key=lambda each: (len(each), each.upper()))
            entry["child"] = balance([enter(each, node[each]) for each in names], (len(names) + 1).bit_length() - 1)
            if None in node:
                entry["clsid"] = guid(node[None])
        else:
            entry.update(kind=2, size=len(node), start=(small if len(node) < 4096 else large).store(node))
        return number

    def record(name, kind, black, left, right, child, clsid, start, size):
        return (wide(name).ljust(64, b"\0") + u16(2 * len(name) + 2) + bytes([kind, black]) + u32(left, right, child)
                + clsid + bytes(20) + u32(start) + u64(size))

    enter("Root Entry", tree)
    entries[0].update(kind=5, start=large.store(small.data), size=len(small.data))
    small_table = table(small.table)
    small_start = large.store(small_table)
    unused = bytes(68) + u32(FREE, FREE, FREE) + bytes(48)
    directory = large.store(b"".join(record(**entry) for entry in entries) + unused * (-len(entries) % 4))
    used = len(large.table)
    count = -(-used // 127)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(16) + u16(0x3E, 3, 0xFFFE, 9, 6) + bytes(6)
    header += u32(0, count, directory, 0, 4096, small_start, len(small_table) // 512, END, 0)
    header += u32(*range(used, used + count), *[FREE] * (109 - count))
    return header + large.data + table(large.table + [FAT_SECTOR] * count)


def counted(data):
    return u32(len(data)) + data


def package(name, data):
    """The native data of an OLE Package object."""
    path = f"C:\\Temp\\{name}"
    native = u16(2) + f"{name}\0{path}\0".encode() + u16(0, 3) + counted(path.encode() + b"\0") + counted(data)
    return native + b"".join(u32(len(text)) + wide(text) for text in (path, name, path))


def ole_object(clsid, program, streams):
    names = counted(program + b"\0") + u32(0) + counted(program + b"\0")
    comp_obj = u32(0xFFFE0001, 0xA03, FREE) + guid(clsid) + names + u32(0x71B239F4, 0, 0, 0)
    return {None: clsid, "\1CompObj": comp_obj, "\1Ole": u32(0x02000001, 0, 0, 0, 0), **streams}


def package_storage(name, data):
    return ole_object(PACKAGE, b"Package", {"\1Ole10Native": counted(package(name, data))})


def compress_chunk(chunk):
    packed, at = bytearray(), 0
    while at < len(chunk):
        flags = len(packed)
        packed.append(0)
        for bit in range(8):
            if at == len(chunk):
                break
            offset_bits = max((at - 1).bit_length(), 4)
            longest = min((0xFFFF >> offset_bits) + 3, len(chunk) - at)
            length, source = 2, -1
            while length < longest and (found := chunk.rfind(chunk[at:at + length + 1], 0, at + length)) >= 0:
                length, source = length + 1, found
            if source < 0:
                packed.append(chunk[at])
                at += 1
            else:
                packed[flags] |= 1 << bit
                packed += u16((at - source - 1) << (16 - offset_bits) | (length - 3))
                at += length
    assert len(packed) <= 4096, "a chunk that does not shrink must be stored raw"
    return u16(0xB000 | (len(packed) - 1)) + packed


def compress(data):
    return b"\1" + b"".join(compress_chunk(data[at:at + 4096]) for at in range(0, len(data), 4096))


def protected(data):
    """The reversible encoding of a project's protection fields, with a seed of zero."""
    key = sum(PROJECT_ID.encode()) & 0xFF
    encoded, previous = [0, 2, key], key
    for byte in counted(data):
        encoded.append(byte ^ ((encoded[-2] + previous) & 0xFF))
        previous = byte
    return bytes(encoded).hex().upper()


def vba_project(source, module="Module1", cache=bytes(40), platform=1):
    """A project of one module, whose source follows a stand-in for the compiled code."""
    def record(number, data=b""):
        return u16(number) + counted(data)

    name = module.encode()
    library = b"*\\G{00020430-0000-0000-C000-000000000046}#2.0#0#C:\\Windows\\System32\\stdole2.tlb#OLE Automation"
    directory = b"".join([
        record(0x01, u32(platform)), record(0x02, u32(0x409)), record(0x14, u32(0x409)), record(0x03, u16(1252)),
        record(0x04, b"Project"), record(0x05), record(0x40), record(0x06), record(0x3D), record(0x07, u32(0)),
        record(0x08, u32(0)), record(0x09, u32(1)) + u16(0), record(0x0C), record(0x3C),
        record(0x16, b"stdole"), record(0x3E, wide("stdole")), record(0x0D, counted(library) + bytes(6)),
        record(0x0F, u16(1)), record(0x13, u16(0xFFFF)),
        record(0x19, name), record(0x47, wide(module)), record(0x1A, name), record(0x32, wide(module)),
        record(0x1C), record(0x48), record(0x31, u32(len(cache))), record(0x1E, u32(0)), record(0x2C, u16(0xFFFF)),
        record(0x21), record(0x2B), record(0x10),
    ])
    lines = [f'ID="{PROJECT_ID}"', f"Module={module}", 'Name="Project"', 'HelpContextID="0"',
             f'CMG="{protected(bytes(4))}"', f'DPB="{protected(bytes(1))}"', f'GC="{protected(bytes([255]))}"', "",
             "[Host Extender Info]", "&H00000001={3832D640-CF90-11CF-8E43-00A0C911005A};VBE;&H00000000", ""]
    code = f'Attribute VB_Name = "{module}"\n{source}'.replace("\n", "\r\n").encode("cp1252")
    return {
        "PROJECT": "\r\n".join(lines).encode(),
        "PROJECTwm": name + b"\0" + wide(module) + bytes(4),
        "VBA": {"_VBA_PROJECT": u16(0x61CC, 0xFFFF) + bytes(3), "dir": compress(directory),
                module: cache + compress(code)},
    }


def macro(name, url):
    """Its address lies in the second compressed chunk."""
    filler = "".join(f'    Debug.Print "hello number {n}"\n' for n in range(150))
    return f'Sub {name}()\n{filler}    Debug.Print "{url}"\nEnd Sub\n'
