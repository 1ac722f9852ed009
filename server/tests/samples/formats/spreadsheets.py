"""Excel 4 macros in each format, cells that start a program, and encrypted workbooks and OpenDocument files."""

import binascii
import hashlib
import io
import struct
import warnings
import zipfile

from argon2.low_level import Type, hash_secret_raw
from common import UNKNOWN_PASSWORD, b64, deflate, u16, u32, wide, zip_of
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from legacy_office import xls
from office import MICROSOFT, Package, odt, xlsx

COMMAND = "cmd /c echo http://xlm.example/a"
SALT = bytes(range(16))
RUNS = {"rules": ["excel4-runs-command"], "urls": ["http://xlm.example/a"], "says": [f'EXEC("{COMMAND}")']}


def record(number, data=b""):
    return u16(number, len(data)) + data


def tokens(row):
    """EXEC(CHAR(99)&A2)"""
    return b"\x1e" + u16(99) + b"\x41" + u16(111) + b"\x44" + row + u16(0xC000) + b"\x08\x42\1" + u16(110)


def macro_xls(lock=b"", change=bytes):
    # The string goes on in a second record, and there its characters are wide.
    strings = record(0xFC, u32(1, 1) + u16(len(COMMAND) - 1) + b"\0" + COMMAND[1:9].encode())
    strings += record(0x3C, b"\1" + wide(COMMAND[9:]))
    name = record(0x18, u16(0x20) + b"\0\1" + bytes(10) + b"\0\1")
    formula = tokens(u16(1))
    cells = record(0x06, bytes(20) + u16(len(formula)) + formula) + record(0xFD, u16(1, 0, 0) + u32(0))
    return xls({}, True, lock + record(0xE2, bytes(1500)) + name + strings, cells, change)


def xlsb(is_macro=False, link=None):
    def part(*records):
        def number(value):
            return bytes([value] if value < 128 else [value & 127 | 128, value >> 7])
        return b"".join(number(kind) + number(len(data)) + data for kind, data in records)

    def string(text):
        return u32(len(text)) + wide(text)

    main, package = "xl/workbook.bin", Package()
    name = [(39, bytes(9) + string("Auto_Open") + u32(0, 0))] * is_macro
    package.add("", "officeDocument", main, "application/vnd.ms-excel.sheet.binary.macroEnabled.main",
                part((131, b""), (156, u32(0, 1) + string("rId1") + string("Sheet1")), *name, (132, b"")))
    formula = tokens(u32(1)) if is_macro else b"\x1e\1\0"
    package.add(main, f"{MICROSOFT}/xlMacrosheet" if is_macro else "worksheet", "xl/sheets/sheet1.bin", "a/b",
                part((129, b""), (0, u32(0)), (9, bytes(18) + u32(len(formula)) + formula + u32(0)), (0, u32(1)),
                     (7, u32(0, 0, 0)), (130, b"")))
    words = COMMAND[1:] if is_macro else "See https://xlsb.example/a"
    package.add(main, "sharedStrings", "xl/sharedStrings.bin", "a/b",
                part((159, u32(1, 1)), (19, b"\0" + string(words)), (160, b"")))
    if link:
        package.add(main, "externalLink", "xl/externalLinks/externalLink1.bin", "a/b",
                    part((360, u16(1) + b"".join(map(string, link))), (588, b"")))
    return package.zipped()


def macros(out):
    starts = ["excel4_macro", "auto_run"]
    out.active("exec.xls", macro_xls(), "xls", starts, **RUNS)
    out.active("exec.xlsb", xlsb(is_macro=True), "xlsx", starts, **RUNS)
    spelt = "&amp;".join(f"CHAR({ord(sign) + 3}-3)" for sign in COMMAND)
    out.active("exec.xlsm", xlsx(excel4=f"EXEC({spelt})"), "xlsx", ["excel4_macro"], **RUNS)
    sylk = f'ID;P\nO;E\nNN;NAuto_open;ER1C1\nC;X1;Y1;EEXEC("c"&R2C1)\nC;Y2;K"{COMMAND[1:]}"\nE\n'
    out.add("exec.csv", sylk.encode(), "launcher", features=starts, **RUNS)
    out.ordinary("plain.xlsb", xlsb(), "xlsx", urls=["https://xlsb.example/a"])


def cells(out):
    found = {"features": ["dde"], "rules": ["dde-starts-program"]}
    for name, line in {"plain": "=cmd|' /c echo hello'!A0", "quoted": "\"@SUM(1,2)*cmd|'/c echo \"\"a\"\"'!_\"",
                       "nul": "+c\0md|'/c echo hello'!A0", "function": '=DDE("cmd";"/c echo hello";"a")'}.items():
        out.add(f"{name}.csv", f"name,sum\nAnn,{line}\n".encode(), None, **found)
    out.ordinary("prose.csv", b"id;price;note\n1;-5;- tea | coffee!\n2;=1+2;\"=\"\"a|b!c\"\"\"\n", "text")
    out.add("dde.slk", b"ID;P\nC;X1;Y1;Ecmd|'/c echo hello'!A0\nE\n", "launcher", **found)
    link = b"\0cmd\3/c echo hello"
    out.add("dde.xls", xls({}, globals_=record(0x1AE, u16(0, len(link) - 1) + link)), "xls", **found)
    out.add("dde.xlsb", xlsb(link=["cmd", "/c echo hello"]), "xlsx", **found)
    parts = parts_of(xlsx())
    sheet = "xl/worksheets/sheet1.xml"
    out.add("dde.xlsx", zip_of(parts | {sheet: parts[sheet].replace(b"SUM(1,2)", b"cmd|'/c echo hello'!A0")}), "xlsx",
            **found)
    cell = '<table:table-cell table:formula="of:=DDE(&quot;cmd&quot;;&quot;/c echo hello&quot;;&quot;a&quot;)"/>'
    out.add("dde.ods", zip_of({"mimetype": "application/vnd.oasis.opendocument.spreadsheet",
                               "content.xml": f"<office:document-content>{cell}</office:document-content>"}), "ods",
            **found)


def parts_of(package):
    with zipfile.ZipFile(io.BytesIO(package)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rc4(key, data):
    state, other = list(range(256)), 0
    for place in range(256):
        other = (other + state[place] + key[place % len(key)]) % 256
        state[place], state[other] = state[other], state[place]
    result, other = bytearray(), 0
    for count, byte in enumerate(data, 1):
        place = count % 256
        other = (other + state[place]) % 256
        state[place], state[other] = state[other], state[place]
        result.append(byte ^ state[(state[place] + state[other]) % 256])
    return bytes(result)


def locked_xls(scheme, password):
    """`scheme` is "xor", "rc4", or CryptoAPI's number of bits."""
    def key(block):
        if scheme == "rc4":
            base = hashlib.md5((hashlib.md5(wide(password)).digest()[:5] + SALT) * 16).digest()[:5]
            return hashlib.md5(base + u32(block)).digest()
        whole = hashlib.sha1(hashlib.sha1(SALT + wide(password)).digest() + u32(block)).digest()
        return whole[:scheme // 8].ljust(16, b"\0")

    if scheme == "xor":
        verifier = 0
        for byte in reversed(bytes([len(password)]) + password.encode()):
            verifier = (verifier >> 14 | verifier << 1 & 0x7FFF) ^ byte
        check = binascii.crc_hqx(password.encode(), 0xFFFF)
        lock = u16(0, check, verifier ^ 0xCE4B)
        filled = password.encode() + bytes.fromhex("bbffffbaffffb98000be0f00bf0f00")
        mixed = [filled[place] ^ u16(check)[place % 2] for place in range(16)]
    elif scheme == "rc4":
        lock = u16(1, 1, 1) + SALT + rc4(key(0), SALT + hashlib.md5(SALT).digest())
    else:
        proof = rc4(key(0), SALT + hashlib.sha1(SALT).digest())
        lock = u16(1, 4, 2) + u32(4, 34, 4, 0, 0x6801, 0x8004, scheme, 1, 0, 0) + u16(0)
        lock += u32(16) + SALT + proof[:16] + u32(20) + proof[16:]

    def encrypt(stream):
        pad = b"" if scheme == "xor" else b"".join(rc4(key(block), bytes(1024)) for block in range(3))
        result, at = bytearray(stream), 0
        while at < len(stream):
            kind, length = struct.unpack_from("<HH", stream, at)
            for place in range(at + (8 if kind == 0x85 else 4), at + 4 + length * (kind not in (0x809, 0x2F))):
                if pad:
                    result[place] ^= pad[place]
                else:
                    result[place] = (stream[place] * 257 >> 3 ^ mixed[(place + length) % 16] * 257 >> 1) & 255
            at += 4 + length
        return bytes(result)

    return macro_xls(record(0x2F, lock), encrypt)


def locked_odt(scheme, password):
    def encrypted(path, data):
        packed, digest = deflate(data), "sha1" if scheme == "blowfish" else "sha256"
        start, size = hashlib.new(digest, password.encode()).digest(), 16 if scheme == "blowfish" else 32
        key, costs = hashlib.pbkdf2_hmac("sha1", start, SALT, 1024, size), '"PBKDF2" m:iteration-count="1024"'
        if scheme == "aes256-gcm":
            key, vector = hash_secret_raw(start, SALT, 3, 1024, 4, 32, Type.ID), SALT[:12]
            costs = '"urn:argon2id" x:argon2-iterations="3" x:argon2-memory="1024" x:argon2-lanes="4"'
            stored = vector + AESGCM(key).encrypt(vector, packed, None)
        elif scheme == "aes256-cbc":
            vector, padding = SALT, 16 - len(packed) % 16
            padded = packed + bytes([padding] * padding)
            stored = Cipher(algorithms.AES(key), modes.CBC(vector)).encryptor().update(padded)
        else:
            with warnings.catch_warnings(action="ignore"):
                vector = SALT[:8]
                stored = Cipher(algorithms.Blowfish(key), modes.CFB(vector)).encryptor().update(packed)
        return stored, (
            f'<m:file-entry m:full-path="{path}"><m:encryption-data m:checksum-type="{digest}-1k" '
            f'm:checksum="{b64(hashlib.new(digest, packed[:1024]).digest())}">'
            f'<m:algorithm m:algorithm-name="{scheme}" m:initialisation-vector="{b64(vector)}"/>'
            f'<m:start-key-generation m:start-key-generation-name="{digest}"/>'
            f'<m:key-derivation m:key-derivation-name={costs} m:key-size="{size}" m:salt="{b64(SALT)}"/>'
            "</m:encryption-data></m:file-entry>")

    plain = odt('Sub Greet\n  Print "hello"\nEnd Sub\n')
    parts = parts_of(plain)
    kind = parts.pop("mimetype")
    del parts["META-INF/manifest.xml"]
    done = {path: encrypted(path, data)
            for path, data in ({"encrypted-package": plain} if scheme == "aes256-gcm" else parts).items()}
    manifest = f"<m:manifest>{''.join(entry for _, entry in done.values())}</m:manifest>"
    return zip_of({"mimetype": kind, "META-INF/manifest.xml": manifest} | {path: it[0] for path, it in done.items()})


def locked(out):
    for scheme in ["xor", "rc4", 40, 128]:
        out.active(f"default-{scheme}.xls", locked_xls(scheme, "VelvetSweatshop"), "xls", ["excel4_macro", "auto_run"],
                   **RUNS)
        out.add(f"unknown-{scheme}.xls", locked_xls(scheme, UNKNOWN_PASSWORD[:14]), "xls", gaps=["encrypted"],
                never=['"password":'])
    for scheme in ["blowfish", "aes256-cbc", "aes256-gcm"]:
        out.active(f"{scheme}.odt", locked_odt(scheme, "Grüße 7"), "odt", ["macro"], passwords=["Grüße 7"],
                   urls=["https://odt.example/link"])
        out.add(f"unknown-{scheme}.odt", locked_odt(scheme, UNKNOWN_PASSWORD), "odt", gaps=["encrypted"],
                never=['"password":'])


def build(out):
    for group in [macros, cells, locked]:
        group(out)
