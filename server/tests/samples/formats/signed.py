"""Files with Authenticode signatures from a throwaway authority. `trusted-roots` is written beside them."""

import hashlib
import io
import subprocess
import tempfile
import zipfile
from pathlib import Path

from archives import cabinet
from common import NOTE, SCRIPT, b64, tool, u32, wide
from installers import msix
from programs import native

AUTHORITY = "basicConstraints=critical,CA:true"
CODE, STAMPS = "extendedKeyUsage=codeSigning", "extendedKeyUsage=critical,timeStamping"
SHA256, RSA = "2.16.840.1.101.3.4.2.1", "1.2.840.113549.1.1.1"
INDIRECT_DATA, STAMP = "1.3.6.1.4.1.311.2.1.4", "1.2.840.113549.1.9.16.1.4"
CA_SETTINGS = """[ca]\ndefault_ca = own\n[own]\ndatabase = index\nnew_certs_dir = .\nrand_serial = yes
default_md = sha256\npolicy = names\n[names]\ncommonName = supplied\n"""
INSTALLER = b"""<Wix xmlns="http://schemas.microsoft.com/wix/2006/wi">
<Product Id="*" Name="Hello" Language="1033" Version="1.0" Manufacturer="Example"
 UpgradeCode="11111111-1111-1111-1111-111111111111"><Package/>
<Directory Id="TARGETDIR" Name="SourceDir"/></Product></Wix>"""


def der(tag, *parts):
    body = b"".join(parts)
    return bytes([tag]) + (bytes([len(body)]) if len(body) < 128 else
                           b"\x81" + bytes([len(body)]) if len(body) < 256 else b"\x82" + len(body).to_bytes(2)) + body


def oid(text):
    def number(value, last=0):
        return (number(value >> 7, 128) if value > 127 else b"") + bytes([value & 127 | last])

    first, second, *rest = map(int, text.split("."))
    return der(6, *map(number, [40 * first + second, *rest]))


def algorithm(name):
    return der(0x30, oid(name), der(5))


def attribute(name, value):
    return der(0x30, oid(name), der(0x31, value))


def sha256(data):
    return hashlib.sha256(data).digest()


class Signer:
    def __init__(self, name, usage, issuer=None, until="2090", key="rsa:2048"):
        self.name, self.issuer = name, issuer
        with tempfile.TemporaryDirectory() as folder:
            files = {"index": b"", "ca": CA_SETTINGS.encode(), "usage": usage.encode()}
            for file, data in (files | ({"issuer": issuer.key + issuer.pem} if issuer else {})).items():
                Path(folder, file).write_bytes(data)
            by = "-cert issuer -keyfile issuer" if issuer else "-selfsign -keyfile key"
            script = f"""openssl req -new -newkey {key} -nodes -keyout key -subj '/CN={name}' -out request
                openssl ca -batch -notext -config ca {by} -in request -out pem -extfile usage \
                    -startdate 20200101000000Z -enddate {until}0101000000Z
                openssl x509 -in pem -outform DER -out der; openssl x509 -in pem -noout -serial > serial"""
            subprocess.run(["sh", "-ec", script], cwd=folder, check=True, capture_output=True)
            made = [Path(folder, file).read_bytes() for file in ["key", "pem", "der", "serial"]]
        self.key, self.pem, self.der, serial = made
        number = int(serial.split(b"=")[1], 16)
        self.serial = number.to_bytes(number.bit_length() // 8 + 1)

    def chain(self):
        """Leaves out the root, as real signatures do."""
        return [self] + (self.issuer.chain() if self.issuer and self.issuer.issuer else [])

    def sign(self, data, kind, *options):
        """Has osslsigncode do it, which shares no code with the product."""
        files = {f"in.{kind}": data, "key": self.key, "chain": b"".join(each.pem for each in self.chain())}
        return tool(["osslsigncode", "sign", "-certs", "chain", "-key", "key", *options, "-in", f"in.{kind}",
                     "-out", f"out.{kind}"], files)

    def info(self, kind, content, more=b"", countersign=None):
        attributes = attribute("1.2.840.113549.1.9.3", oid(kind)) + more
        attributes += attribute("1.2.840.113549.1.9.4", der(4, sha256(content)))
        value = tool(["openssl", "dgst", "-sha256", "-sign", "key", "in"],
                     {"key": self.key, "in": der(0x31, attributes)})
        issuer = der(0x30, der(0x31, der(0x30, oid("2.5.4.3"), der(12, (self.issuer or self).name.encode()))))
        return der(0x30, der(2, b"\1"), der(0x30, issuer, der(2, self.serial)), algorithm(SHA256),
                   der(0xA0, attributes), algorithm(RSA), der(4, value),
                   der(0xA1, countersign(value)) if countersign else b"")

    def signed_data(self, kind, tag, content, countersign=None, others=()):
        certificates = der(0xA0, *(each.der for each in [*self.chain(), *others]))
        signed = der(0x30, der(2, b"\1"), der(0x31, algorithm(SHA256)),
                     der(0x30, oid(kind), der(0xA0, der(tag, content))), certificates,
                     der(0x31, self.info(kind, content, countersign=countersign)))
        return der(0x30, oid("1.2.840.113549.1.7.2"), der(0xA0, signed))

    def authenticode(self, digest, **options):
        content = der(0x30, oid("1.3.6.1.4.1.311.2.1.30")) + der(0x30, algorithm(SHA256), der(4, digest))
        return self.signed_data(INDIRECT_DATA, 0x30, content, **options)

    def token(self, value):
        fields = der(0x30, der(2, b"\1"), oid("1.2.3"), der(0x30, algorithm(SHA256), der(4, sha256(value))),
                     der(2, b"\1"), der(0x18, b"20200601000000Z"))
        return attribute("1.3.6.1.4.1.311.3.3.1", self.signed_data(STAMP, 4, fields))

    def countersignature(self, value):
        time = attribute("1.2.840.113549.1.9.5", der(0x17, b"200601000000Z"))
        return attribute("1.2.840.113549.1.9.6", self.info("1.2.840.113549.1.7.1", value, time))

    def script(self, text, **options):
        block = b64(self.authenticode(sha256(wide(text)), **options))
        lines = ["SIG # Begin signature block", *(block[at:at + 64] for at in range(0, len(block), 64))]
        return (text + "".join(f"\r\n# {line}" for line in [*lines, "SIG # End signature block"]) + "\r\n").encode()

    def package(self, data):
        buffer = io.BytesIO(data)
        with zipfile.ZipFile(buffer, "a") as archive:
            parts = {b"AXPC": data[:archive.start_dir], b"AXCT": archive.read("[Content_Types].xml"),
                     b"AXBM": archive.read("AppxBlockMap.xml")}
            digest = b"APPX" + b"".join(tag + sha256(part) for tag, part in parts.items())
            archive.writestr("AppxSignature.p7x", b"PKCX" + self.authenticode(digest))
        return buffer.getvalue()


def build(out):
    root = Signer("Example Root", AUTHORITY)
    middle = Signer("Example Code CA", AUTHORITY, root)
    maker, stamper = Signer("Example Maker", CODE, middle), Signer("Example Stamps", STAMPS, root)
    (out.folder / "trusted-roots").mkdir(exist_ok=True)
    (out.folder / "trusted-roots/bundle.pem").write_bytes(Signer("Other Root", AUTHORITY).pem + root.pem)

    def add(name, data, kind, status, *says, **expected):
        others = {"trusted", "untrusted", "broken", "unchecked"} - {status}
        finding = {"rules": ["broken-signature"], "verdict": "suspicious"} if status == "broken" else {}
        out.add(name, data, kind, says=[f'"status":"{status}"', *says], **finding, **expected,
                never=[f'"status":"{other}"' for other in others] + ["broken-signature"] * (not finding))

    program = native(64).file(NOTE)
    good = maker.sign(program, "exe")
    # A good signature does not stand in for a run.
    add("good.exe", good, "pe", "trusted", '"signer":"CN=Example Maker"', '"root":"CN=Example Root"',
        hashlib.sha1(maker.der).hexdigest(), gaps=["not_run"], verdict="inconclusive")
    add("sha1.exe", maker.sign(native(32).file(), "exe", "-h", "sha1"), "pe", "trusted", '"algorithm":"sha1"')
    add("nested.exe", maker.sign(good, "exe", "-nest", "-h", "sha512"), "pe", "trusted", '"sha512"', '"sha256"')
    curve = Signer("Example Curve", CODE, middle, key="ec -pkeyopt ec_paramgen_curve:P-256")
    add("curve.exe", curve.sign(program, "exe"), "pe", "trusted")
    add("md5.exe", maker.sign(program, "exe", "-h", "md5"), "pe", "unchecked")
    add("changed.exe", good.replace(b"Tuesday", b"Monday!"), "pe", "broken", '"hash_matches":false')
    add("appended.exe", good + SCRIPT, "pe", "broken")
    add("garbage.exe", native(32).file(certificate=bytes(range(200))), "pe", "broken", "cannot be read")
    table = len(program) + -len(program) % 8
    directory, extra = u32(table, len(good) - table), b"https://smuggled.example/in/the/signature/table/"
    stuffed = good.replace(directory, u32(table, len(good) - table + len(extra))) + extra
    add("stuffed.exe", stuffed, "pe", "trusted", urls=[extra.decode()])

    false_middle = Signer("Example Code CA", AUTHORITY, Signer("Example Root", AUTHORITY))
    for name, signer, reason in [
        ("self-signed", Signer("Example Maker", CODE), "reaches no trusted root"),
        ("false-root", Signer("Example Maker", CODE, false_middle), "reaches no trusted root"),
        ("issued-by-signer", Signer("Example Other", CODE, maker), "reaches no trusted root"),
        ("web-server", Signer("a.example", "extendedKeyUsage=serverAuth", middle), "not meant for signing code"),
    ]:
        add(f"{name}.exe", signer.sign(program, "exe"), "pe", "untrusted", reason, '"hash_matches":true')

    text = "Write-Host 'hello'\r\n"
    script = maker.script(text)
    add("good.ps1", script, "powershell", "trusted")
    add("changed.ps1", script.replace(b"hello", b"howdy"), "powershell", "broken")
    add("appended.ps1", script + b"Write-Host 'more'\r\n", "powershell", "broken")
    forger = Signer("Example Maker", CODE, middle)
    forger.key = stamper.key
    add("forged.ps1", forger.script(text), "powershell", "broken", "key did not make", '"hash_matches":true')
    old, stamped = Signer("Example Old", CODE, middle, until="2021"), '"stamped":"2020-06-01T00:00:00Z"'
    add("expired.ps1", old.script(text), "powershell", "untrusted", "has expired")
    add("stamped.ps1", old.script(text, countersign=stamper.token), "powershell", "trusted", stamped)
    add("countersigned.ps1", old.script(text, countersign=stamper.countersignature, others=[stamper]), "powershell",
        "trusted", stamped)
    for name, stamp in ("stamped-by-signer", maker.token), ("stamp-of-another", lambda _: stamper.token(b"other")):
        add(f"{name}.ps1", old.script(text, countersign=stamp), "powershell", "untrusted", '"stamped":null')

    installer = tool(["wixl", "-o", "out.msi", "a.wxs"], {"a.wxs": INSTALLER})
    signed = maker.sign(installer, "msi")
    add("good.msi", signed, "msi", "trusted")
    add("metadata.msi", maker.sign(installer, "msi", "-add-msi-dse"), "msi", "trusted")
    add("changed.msi", signed.replace(b"SourceDir", b"SourceDiR"), "msi", "broken")
    signed = maker.sign(cabinet({"note.txt": NOTE}), "cab")
    add("good.cab", signed, "cab", "trusted", gaps=[], holds=[NOTE])
    add("changed.cab", signed.replace(b"note.txt", b"nota.txt"), "cab", "broken")
    signed = maker.package(msix({"note.txt": NOTE}))
    add("good.msix", signed, "msix", "trusted", gaps=[])
    add("changed.msix", signed.replace(b"note.txt", b"nota.txt"), "msix", "broken")
