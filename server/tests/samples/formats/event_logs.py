"""Windows event logs (EVTX) of made-up events. Run alone, it writes the logs into a folder."""

import sys
import zlib
from pathlib import Path

from common import b64, u16, u32, u64, wide, zip_of

CHUNK = 1 << 16
# 2024-05-01T12:00:00Z, in Windows's units of 100 ns since 1601.
NOON = (1714564800 + 11644473600) * 10 ** 7
TEXT, NUMBER, TRUTH, TIME, TEXTS = 0x01, 0x08, 0x0D, 0x11, 0x81
SYSMON = "Microsoft-Windows-Sysmon/Operational"
POWERSHELL = "Microsoft-Windows-PowerShell/Operational"
WORD = r"C:\Program Files\Microsoft Office\WINWORD.EXE"
SHELL = r"C:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe"
BROWSER = r"C:\Program Files\Browser\browser.exe"
HIVE = r"HKU\S-1-5-21-1-2-3-1001"


class Template:
    """Binary XML (MS-EVEN6) whose texts are all substitutions. `at` is the offset in the chunk."""

    def __init__(self):
        self.values = []

    def name(self, text, at):
        digest = 0
        for letter in text:
            digest = (digest * 65599 + ord(letter)) & 0xFFFF
        return u32(at + 4, 0) + u16(digest, len(text)) + wide(text) + u16(0)

    def value(self, value):
        if isinstance(value, bool):
            value = (TRUTH, u32(value))
        elif isinstance(value, int):
            value = (NUMBER, u32(value))
        elif isinstance(value, str):
            value = (TEXT, wide(value))
        self.values.append(value)
        return b"\x0d" + u16(len(self.values) - 1) + bytes([value[0]])

    def element(self, at, name, attribute, content):
        """`attribute` is a name and a value, or None. `content` is a list of elements, or a value."""
        body = self.name(name, at + 7)
        if attribute:
            key, value = attribute
            value = b"\x05\x01" + u16(len(value)) + wide(value) if name == "Data" else self.value(value)
            listed = b"\x06" + self.name(key, at + 7 + len(body) + 5) + value
            body += u32(len(listed)) + listed
        body += b"\x02"
        if isinstance(content, list):
            for child in content:
                body += self.element(at + 7 + len(body), *child)
        else:
            body += self.value(content)
        return (b"\x41" if attribute else b"\x01") + u16(0xFFFF) + u32(len(body) + 1) + body + b"\x04"


def event(second, channel, kind, data=None, **fields):
    """`data` takes the place of the element that holds the `fields`."""
    system = [("Provider", ("Name", channel.split("/")[0]), []), ("EventID", None, kind),
              ("TimeCreated", ("SystemTime", (TIME, u64(NOON + second * 10 ** 7))), []),
              ("Execution", ("ProcessID", 200), []), ("Channel", None, channel), ("Computer", None, "desk.example")]
    named = [("Data", ("Name", name), value) for name, value in fields.items()]
    return "Event", None, [("System", None, system), data or ("EventData", None, named)]


def record(at, number, tree):
    template, definition = Template(), at + 24 + 4 + 10
    xml = b"\x0f\x01\x01\0" + template.element(definition + 24 + 4, *tree) + b"\0"
    body = b"\x0f\x01\x01\0\x0c\x01" + u32(number, definition, 0, number, 0, 0, 0, len(xml)) + xml
    body += u32(len(template.values)) + b"".join(u16(len(data), kind) for kind, data in template.values)
    body += b"".join(data for _, data in template.values) + b"\0"
    return b"**\0\0" + u32(len(body) + 28) + u64(number, NOON) + body + u32(len(body) + 28)


def chunk(first, events):
    records, last = b"", 512
    for number, tree in enumerate(events, first):
        last = 512 + len(records)
        records += record(last, number, tree)
    assert len(records) <= CHUNK - 512
    head = b"ElfChnk\0" + u64(first, first + len(events) - 1) * 2
    head = (head + u32(128, last, 512 + len(records), zlib.crc32(records))).ljust(120, b"\0")
    return (head + u32(1, zlib.crc32(head + bytes(384))) + bytes(384) + records).ljust(CHUNK, b"\0")


def log(*chunks):
    head = b"ElfFile\0" + u64(0, max(len(chunks) - 1, 0), 1) + u32(128) + u16(1, 3, 4096, len(chunks))
    head = head.ljust(120, b"\0")
    return (head + u32(0, zlib.crc32(head))).ljust(4096, b"\0") + b"".join(chunks)


def sysmon():
    """A log that has wrapped around, so that its later events come first."""
    def of_shell(second, kind, **fields):
        return event(second, SYSMON, kind, ProcessId=200, Image=SHELL, **fields)

    def started(second, line):
        return of_shell(second, 1, CommandLine=line, User=r"DESK\kim", IntegrityLevel="Medium", ParentProcessId=100,
                        ParentImage=WORD, ParentCommandLine="winword letter.docm", Hashes="MD5=" + "AB" * 16)

    earlier = [
        started(0, "powershell -w hidden -enc " + b64(wide("Write-Output 'http://stage.test/a'"))),
        of_shell(1, 22, QueryName="stage.test", QueryResults="type:  5 edge.test;::ffff:203.0.113.7;"),
        of_shell(2, 3, Protocol="tcp", Initiated=True, SourceIp="192.0.2.5", SourcePort=50000,
                 DestinationIp="203.0.113.7", DestinationPort=443),
        of_shell(3, 11, TargetFilename=r"C:\Users\kim\note.txt"),
    ]
    later = [
        of_shell(4, 13, EventType="SetValue", Details="DWORD (0x00000000)",
                 TargetObject=HIVE + r"\Software\Microsoft\Windows Script\Settings\AmsiEnable"),
        of_shell(5, 7, ImageLoaded=r"C:\Users\kim\side.dll", Signed="false"),
        of_shell(6, 5),
        started(7, "powershell Get-Date"),
        event(8, SYSMON, 22, ProcessId=300, Image=BROWSER, QueryName="news.test", QueryResults="-"),
    ]
    return log(chunk(5, later), chunk(1, earlier))


def powershell():
    def part(second, block, number, total, text):
        return event(second, POWERSHELL, 4104, MessageNumber=number, MessageTotal=total, ScriptBlockText=text,
                     ScriptBlockId=block, Path="")

    return log(chunk(1, [part(0, "a", 2, 2, "put 'joined'"), part(1, "b", 1, 2, "Get-Half"),
                         part(2, "a", 1, 2, "Write-Out")]))


def forwarded():
    """Events of several channels, as a collector keeps them."""
    texts = (TEXTS, wide("Available\0HostApplication=powershell Get-Date\0"))
    return log(chunk(1, [
        event(0, "Security", 4688, NewProcessId="0x1f4", NewProcessName=r"C:\Windows\System32\whoami.exe",
              ProcessId="0x190", ParentProcessName=r"C:\Windows\System32\cmd.exe", CommandLine="whoami /all",
              SubjectDomainName="DESK", SubjectUserName="kim", TargetUserName="-", MandatoryLabel="S-1-16-12288"),
        event(1, "Security", 4689, ProcessId="0x1f4", ProcessName=r"C:\Windows\System32\whoami.exe", Status="0x1"),
        event(2, "Security", 4624, LogonType="10", TargetUserName="kim"),
        event(3, "Security", 4698, TaskName=r"\Tidy", TaskContent="<Command>a.exe</Command><Arguments>-b</Arguments>"),
        event(4, "Security", 5156, ProcessID=400, Direction="%%14593", SourceAddress="192.0.2.5", SourcePort="50001",
              DestAddress="198.51.100.9", DestPort="53", Protocol=17),
        event(5, "Security", 1102, ("UserData", None, [("LogFileCleared", None, [("SubjectUserName", None, "kim")])])),
        event(6, "System", 7045, ServiceName="Tidy", ImagePath=r"C:\tidy.exe"),
        event(7, "Windows PowerShell", 400, ("EventData", None, [("Data", None, texts)])),
        event(8, "Microsoft-Windows-Windows Defender/Operational", 1116, **{"Threat Name": "Imitation"}),
    ]))


def logs():
    quiet = log(chunk(1, [event(0, "Security", 4624, LogonType=2, TargetUserName="kim")]))
    return {"sysmon.evtx": sysmon(), "powershell.evtx": powershell(), "forwarded.evtx": forwarded(),
            "quiet.evtx": quiet, "empty.evtx": log(bytes(CHUNK))}


def build(samples):
    files = logs()
    whole = files["sysmon.evtx"]
    samples.add("sysmon.evtx", whole, "evtx", verdict="malicious", gaps=["unsupported"], urls=["http://stage.test/a"],
                rules=["windows-powershell-hidden", "windows-defences-disabled"], says=["DWORD (0x00000000)"])
    for name in ["quiet.evtx", "empty.evtx"]:
        samples.add(name, files[name], "evtx", verdict="inconclusive", gaps=["unsupported"])
    samples.add("cut.evtx", whole[:4096 + CHUNK], "evtx", gaps=["corrupt", "unsupported"],
                rules=["windows-defences-disabled"], never=["stage.test"])
    samples.add("headless.evtx", whole[:20], "evtx", verdict="inconclusive", gaps=["corrupt", "unsupported"])
    samples.add("logs.zip", zip_of(files), "zip", verdict="malicious", gaps=["corrupt", "unsupported"],
                rules=["windows-powershell-hidden", "windows-service-installed"], says=["Write-Output 'joined'"])


if __name__ == "__main__":
    for file, content in logs().items():
        (Path(sys.argv[1]) / file).write_bytes(content)
