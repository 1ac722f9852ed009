"""Compiles a two-line AutoIt script, in the formats EA05 and EA06."""

import random
import struct
import zlib

from common import u32, wide

MASK = 0xFFFFFFFF


def source(url):
    return f'$NEXT = "{url}"\nMsgBox(0, @USERNAME, $NEXT)\n'.encode()


def tokens(url):
    def word(kind, text):
        return bytes([kind]) + u32(len(text)) + wide("".join(chr(ord(letter) ^ len(text)) for letter in text))

    first = word(0x33, "NEXT") + b"\x41" + word(0x36, url)
    second = b"\1" + u32(249) + b"\x47\5" + u32(0) + b"\x40" + word(0x32, "USERNAME") + b"\x40" + word(0x33, "NEXT")
    return u32(2) + first + b"\x7f" + second + b"\x48\x7f"


def old_keys(seed):
    state = [seed]
    for number in range(1, 624):
        state.append((1812433253 * (state[-1] ^ state[-1] >> 30) + number) & MASK)
    twister = random.Random()
    twister.setstate((3, (*state, 624), None))
    while True:
        yield twister.getrandbits(32) >> 1 & 255


def new_keys(seed):
    def turn(value, bits):
        return (value << bits | value >> 32 - bits) & MASK

    state = []
    for _ in range(17):
        seed = (1 - seed * 0x53A9B4FB) & MASK
        state.append(seed)
    for step in range(1 << 30):
        at = -step % 17
        state[at] = (turn(state[at], 9) + turn(state[(at + 10) % 17], 13)) & MASK
        if step >= 10 and step % 2 == 0:
            yield state[at] >> 24


def compress(version, data):
    literal, match, bits, at = *("10" if version == 6 else "01"), "", 0
    while at < len(data):
        length = next((n for n in (15, 7, 3) if at + n <= len(data) and data[at:at + n] in data[:at]), 1)
        if length == 1:
            bits += f"{literal}{data[at]:08b}"
        else:
            distance = at - data.rindex(data[at:at + length], 0, at)
            bits += f"{match}{distance:015b}" + {3: "00", 7: "11001", 15: "1111100010"}[length]
        at += length
    bits += "0" * (-len(bits) % 8)
    return b"EA0%d" % version + struct.pack(">I", len(data)) + int(bits, 2).to_bytes(len(bits) // 8, "big")


def compiled(version, url, files):
    password = bytes(range(16))
    if version == 6:
        keys, encode, script = new_keys, wide, {">>>AUTOIT SCRIPT<<<": tokens(url)}
        tag, label, path, size, checksum, seed = 0x18EE, (0xADBC, 0xB33F), (0xF820, 0xF479), 0x87BC, 0xA685, 0x2477
    else:
        keys, encode, script = old_keys, str.encode, {">AUTOIT SCRIPT<": source(url)}
        tag, label, path, size, checksum = 0x16FA, (0x29BC, 0xA25E), (0x29AC, 0xF25E), 0x45AA, 0xC3D2
        seed = 0x22AF + sum(password)

    def hide(data, seed):
        return bytes(byte ^ key for byte, key in zip(data, keys(seed), strict=False))

    def string(text, mask, seed):
        return u32(len(text) ^ mask) + hide(encode(text), len(text) + seed)

    mark = b"AU3!EA0%d" % version
    body = bytes.fromhex("a3484bbe986c4aa9994c530a86d6487d") + mark + password
    for name, data in {**script, **files}.items():
        packed = compress(version, data)
        body += hide(b"FILE", tag) + string(name, *label) + string("C:\\work\\a.tmp", *path) + b"\1"
        body += u32(len(packed) ^ size, len(data) ^ size, zlib.adler32(packed) ^ checksum) + bytes(16)
        body += hide(packed, seed)
    return body + mark
