"""Outlook's messages (MS-OXMSG) and winmail.dat (MS-OXTNEF)."""

from common import NOTE, SCRIPT, pad, u16, u32, wide
from compound import compound, counted, guid
from mails import BODY, attachment, mail

OBJECT, LONG, UNICODE, BINARY = 0x0D, 0x03, 0x1F, 0x102


def storage(header, properties):
    """A property's type follows from its value's."""
    streams, entries = {}, b""
    for number, value in sorted(properties.items()):
        kind = {dict: OBJECT, int: LONG, str: UNICODE, bytes: BINARY}[type(value)]
        tag = number << 16 | kind
        if kind == LONG:
            entries += u32(tag, 6, value, 0)
            continue
        data = wide(value) if kind == UNICODE else value
        streams[f"__substg1.0_{tag:08X}"] = data
        size = {OBJECT: 0xFFFFFFFF, UNICODE: len(data) + 2, BINARY: len(data)}[kind]
        entries += u32(tag, 6, size, int(kind == OBJECT))
    return {"__properties_version1.0": header + entries, **streams}


def message(subject, body, attachments, top=True):
    """An attachment is bytes, or another message."""
    header = bytes(8) + u32(1, len(attachments), 1, len(attachments)) + bytes(8 if top else 0)
    tree = storage(header, {0x001A: "IPM.Note", 0x0037: subject, 0x0C1A: "Ann", 0x0C1E: "SMTP",
                            0x0C1F: "ann@sender.example", 0x0E04: "Bob", 0x1000: body, 0x340D: 0x40000})
    tree["__recip_version1.0_#00000000"] = storage(
        bytes(8), {0x0C15: 1, 0x3000: 0, 0x3001: "Bob", 0x3002: "SMTP", 0x3003: "bob@receiver.example"})
    for number, (name, data) in enumerate(attachments.items()):
        method = 5 if isinstance(data, dict) else 1
        tree[f"__attach_version1.0_#{number:08X}"] = storage(
            bytes(8), {0x0E21: number, 0x3001: name, 0x3701: data, 0x3705: method, 0x3707: name})
    if top:
        tree[None] = "00020d0b-0000-0000-c000-000000000046"
        tree["__nameid_version1.0"] = {f"__substg1.0_000{n}0102": b"" for n in (2, 3, 4)}
    return tree


def tnef(short_name, long_name, data):
    def attribute(level, number, value):
        return bytes([level]) + u32(number) + counted(value) + u16(sum(value) & 0xFFFF)

    # A named property comes before the long name, so that a reader has to step over it.
    named = u16(LONG, 0x8000) + guid("00062008-0000-0000-c000-000000000046") + u32(1) + counted(wide("Extra\0"))
    properties = u32(3) + u16(LONG, 0x3705) + u32(1) + named + u32(7)
    properties += u16(UNICODE, 0x3707) + u32(1) + pad(counted(wide(long_name + "\0")), 4)
    return u32(0x223E9F78) + u16(1) + b"".join([
        attribute(1, 0x89006, u32(0x10000)),
        attribute(1, 0x69007, u32(1252, 0)),
        attribute(1, 0x78008, b"IPM.Microsoft Mail.Note\0"),
        attribute(1, 0x18004, b"From Outlook\0"),
        attribute(2, 0x69002, u16(1) + u32(0xFFFFFFFF) + u16(32, 32) + u32(0)),
        attribute(2, 0x18010, short_name + b"\0"),
        attribute(2, 0x6800F, data),
        attribute(2, 0x69005, properties),
    ])


def build(out):
    plain = message("Grüße from Outlook", "See https://msg.example/agenda\r\n", {"note.txt": NOTE})
    out.ordinary("plain.msg", compound(plain), "msg", holds=[NOTE], named=["note.txt"],
                 urls=["https://msg.example/agenda"],
                 says=["Grüße from Outlook", "ann@sender.example", "bob@receiver.example"])
    inner = message("The inner letter", "Here it is.\r\n", {"hello.sh": SCRIPT}, top=False)
    out.with_script("nested.msg", compound(message("Fwd", "See within.\r\n", {"Letter": inner})), "msg",
                    holds=[SCRIPT], named=["hello.sh"], says=["The inner letter"])
    out.ordinary("winmail.dat", tnef(b"NOTESF~1.TXT", "notes for Tuesday.txt", NOTE), "tnef", holds=[NOTE],
                 named=["notes for Tuesday.txt"])
    wrapped = attachment("winmail.dat", tnef(b"ALONGG~1.SH", "a long greeting.sh", SCRIPT), "application/ms-tnef")
    out.with_script("tnef.eml", mail("From Outlook", BODY, wrapped), "mail", holds=[SCRIPT],
                    named=["a long greeting.sh"])
