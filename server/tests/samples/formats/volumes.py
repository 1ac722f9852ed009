"""Archives that are split into volumes, and containers in which one member could shift or spoil the others."""

import hashlib
import zlib

from archives import disc, rar4_block, rar5, rar5_block, vint
from common import LONG_SCRIPT, NOTE, OTHER_SCRIPT, SCRIPT, TIME, UNKNOWN_PASSWORD, b64, seven, tool, u16, u32, zip_of
from mails import BODY, mail

# Text that hardly compresses, so that it spans volumes.
FILLER = "".join(f"Entry {b64(hashlib.sha256(b'%d' % n).digest())[:20]} is listed.\n" for n in range(9000)).encode()


def cut(name, data, count=3):
    size = -(-len(data) // count)
    return {f"{name}.{number + 1:03}": data[number * size:][:size] for number in range(count)}


def split_zip(files, *options):
    script = f"zip -q -0 -s 64k {' '.join(options)} a.zip * && 7zz a -tzip -mx0 out.zip a.z* > /dev/null"
    return tool(["sh", "-c", script], files)


def rar_volumes(files, size, version):
    """Returns stored volumes that each hold `size` bytes of the files."""
    bodies, room = [b""], size
    for name, data in files.items():
        at = 0
        while at < len(data):
            if not room:
                bodies, room = [*bodies, b""], size
            part = data[at:at + room]
            goes_on = at + len(part) < len(data)
            flags, crc = (at > 0) | goes_on << 1, zlib.crc32(part if goes_on else data)
            if version == 5:
                header = bytes([2, 2 | flags << 3]) + vint(len(part)) + vint(6) + vint(len(data)) + vint(0o100644)
                block = rar5_block(header + u32(TIME, crc) + bytes([0, 1, len(name)]) + name.encode())
            else:
                header = u32(len(part), len(data)) + b"\2" + u32(crc, 0x58210000) + bytes([20, 0x30])
                block = rar4_block(0x74, 0x8000 | flags, header + u16(len(name)) + u32(0x20) + name.encode())
            bodies[-1] += block + part
            at, room = at + len(part), room - len(part)

    def volume(number, body):
        more = number + 1 < len(bodies)
        if version == 5:
            start = b"Rar!\x1a\x07\x01\x00" + rar5_block(bytes([1, 0, 3, number] if number else [1, 0, 1]))
            return start + body + rar5_block(bytes([5, 0, more]))
        flags = 1 | 0x10 * (version == 4) | 0x100 * (number == 0)
        return b"Rar!\x1a\x07\x00" + rar4_block(0x73, flags, bytes(6)) + body + rar4_block(0x7B, 0x4000 | more, b"")

    return [volume(number, body) for number, body in enumerate(bodies)]


def parts(volumes):
    return {f"a.part{number}.rar": data for number, data in enumerate(volumes, 1)}


def without(files, name):
    return {other: data for other, data in files.items() if other != name}


def attached(name, data):
    headers = f'Content-Disposition: attachment; filename="{name}"\r\nContent-Transfer-Encoding: base64\r\n\r\n'
    return (headers + b64(data) + "\r\n").encode()


def split_archives(out):
    files = {"note.txt": NOTE, "hello.sh": LONG_SCRIPT, "other.sh": OTHER_SCRIPT}
    found, lacking = {"holds": list(files.values())}, {"verdict": "inconclusive"}
    sevens = cut("a.7z", seven("7z", files, "-mx0"))
    out.with_script("split-7z.zip", zip_of(dict(reversed(sevens.items()))), "zip", **found)
    out.ordinary("split-note.zip", zip_of(cut("a.7z", seven("7z", {"note.txt": NOTE}))), "zip", holds=[NOTE])
    locked = cut("a.7z", seven("7z", files, "-pinfected", "-mhe=on"))
    out.with_script("split-7z.eml", mail("Parts", BODY, *(attached(*part) for part in locked.items())), "mail", **found)
    out.with_script("cut-zip.zip", zip_of(cut("a.zip", zip_of(files))), "zip", **found)
    for number in 1, 2, 3:
        out.add(f"lacks-7z-{number}.zip", zip_of(without(sevens, f"a.7z.00{number}")), "zip", **lacking)
    out.add("alone.7z.002", locked["a.7z.002"], None, says=["volume 1 did not come"], **lacking)
    notes = cut("a.7z", seven("7z", {"note.txt": NOTE}))
    out.add("script-as-volume.zip", zip_of({**notes, "a.7z.004": SCRIPT}), "zip", says=['"type":"shell"'], **lacking)

    large = {"filler.txt": FILLER, **files}
    for name, options in {"spanned": [], "spanned-64": ["-fz"]}.items():
        out.with_script(f"{name}.zip", split_zip(large, *options), "zip", holds=list(large.values()))
    holed = tool(["sh", "-c", "7zz d out.zip a.z02 > /dev/null"], {"out.zip": split_zip(large)})
    out.add("lacks-z02.zip", holed, "zip", says=["volume 2 did not come"], **lacking)

    for version in 4, 5:
        volumes = parts(rar_volumes(files, 1700, version))
        out.with_script(f"split-rar{version}.zip", zip_of(volumes), "zip", **found)
        for number in 1, 2, 3:
            out.add(f"lacks-rar{version}-{number}.zip", zip_of(without(volumes, f"a.part{number}.rar")), "zip",
                    says=[f"volume {number} did not come"], **lacking)
        first, second = rar_volumes({"note.txt": NOTE, "again.txt": NOTE}, len(NOTE), version)
        out.ordinary(f"notes-rar{version}.zip", zip_of(parts([first, second])), "zip", named=["again.txt"])
        out.add(f"ends-between-files-rar{version}.zip", zip_of(parts([first])), "zip", gaps=["corrupt"], holds=[NOTE])
        extra = rar_volumes({"note.txt": NOTE, "hello.sh": SCRIPT}, len(NOTE), version)[1]
        out.add(f"beyond-the-end-rar{version}.zip", zip_of(parts([first, second, extra])), "zip", **lacking)
    old = dict(zip(["a.rar", "a.r00", "a.r01"], rar_volumes(files, 1700, 3), strict=True))
    out.with_script("split-rar-old-names.zip", zip_of(old), "zip", **found)
    out.with_script("only-named-as-volumes.zip", zip_of(parts([rar5({"note.txt": NOTE}), rar5({"hello.sh": SCRIPT})])),
                    "zip", holds=[NOTE, SCRIPT])


def flipped(data, content):
    assert content in data
    return data.replace(content, content.swapcase())


def shifts(out):
    files = {"a.txt": NOTE, "b.sh": SCRIPT, "c.sh": OTHER_SCRIPT}
    script = """PATH=$PATH:/usr/sbin; truncate -s 2M out.img; mkntfs -qFf out.img 2> /dev/null
        ntfscp -q out.img a.txt a.txt; ntfscp -q -N hidden.sh out.img c.sh a.txt; ntfscp -q out.img b.sh b.sh"""
    out.add("streams.img", tool(["sh", "-ec", script], files), "disk", named=["a.txt:hidden.sh"],
            pairs={"a.txt": NOTE, "b.sh": SCRIPT, "a.txt:hidden.sh": OTHER_SCRIPT})
    twins = {**files, "d.txt": NOTE, "e/b.sh": LONG_SCRIPT}
    out.with_script("twins.wim", seven("wim", twins), "wim", pairs=twins)
    namesakes = tool(["ar", "qc", "out.a", "b.sh", "e/b.sh"], twins)
    out.with_script("namesakes.a", namesakes, "ar", holds=[SCRIPT, LONG_SCRIPT])

    # A member that yields nothing, or too little, must not pass its place on to the next.
    rest = {"b.sh": SCRIPT, "c.sh": OTHER_SCRIPT}
    packed = bytearray(seven("7z", {"a.txt": FILLER, **rest}, "-ms=off"))
    packed[2000:2040] = bytes(40)
    out.add("damaged-first.7z", bytes(packed), "7z", gaps=["corrupt", "not_run"], pairs=rest)
    out.add("damaged-first.rar", flipped(rar5(files), NOTE), "rar", gaps=["corrupt", "not_run"], pairs=rest)
    script = f"""7zz a -mx0 -pinfected out.7z a.txt; 7zz a -mx0 -p{UNKNOWN_PASSWORD} out.7z b.sh
        7zz a -pvirus out.7z c.sh"""
    out.add("three-passwords.7z", tool(["sh", "-ec", script], files), "7z", gaps=["encrypted", "not_run"],
            pairs={"a.txt": NOTE, "c.sh": OTHER_SCRIPT}, never=['"name":"b.sh"'])

    # The first record is marked as continued, and the second given the same name.
    image = bytearray(disc({"a.sh": LONG_SCRIPT[:2048], "b.sh": LONG_SCRIPT[2048:]}).replace(b"B.SH;1", b"A.SH;1"))
    image[image.index(b"A.SH;1") - 8] |= 0x80
    out.with_script("extents.iso", bytes(image), "iso", pairs={"A.SH": LONG_SCRIPT})

    closed = {"never": ['"password":']}
    script = f"zip -q -0 -P infected out.zip empty; zip -q -P {UNKNOWN_PASSWORD} out.zip b.sh"
    out.add("only-empty-opens.zip", tool(["sh", "-ec", script], {"empty": b"", "b.sh": SCRIPT}), "zip",
            gaps=["encrypted"], **closed)
    # No tool has a decoder for method 77, so no password can be shown to be right.
    unknown = bytearray(seven("zip", {"b.sh": LONG_SCRIPT}, "-pinfected"))
    unknown[8] = unknown[unknown.rindex(b"PK\1\2") + 10] = 77
    out.add("locked-unknown-method.zip", bytes(unknown), "zip", gaps=["unsupported"], **closed)


def build(out):
    split_archives(out)
    shifts(out)
