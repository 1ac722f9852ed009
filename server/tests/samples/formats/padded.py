"""Files that put a link behind much harmless content. With BAD on a known-bad list, each must give that finding."""

import zlib

from common import b64, qr_modules, wide
from legacy_office import doc
from mails import BODY, HEADERS, crlf, mail, text
from office import docx
from pdfs import TEXT, link, long_pdf

BAD = "http://listed.test/pay"
# A structure rule fires on this one.
LOOKALIKE = "http://paypa1.test/pay"


def others(count):
    return [f"http://a{number}.test/" for number in range(count)]


def build(out):
    listed, both = {"rules": ["known-bad-host-named"]}, {"rules": ["known-bad-host-named", "link-imitates-name"]}
    last = f"{BAD} {LOOKALIKE}"
    anchors = "".join(f'<a href="{url}">x</a>' for url in [*others(1000), BAD, LOOKALIKE])
    out.add("links.eml", mail("News", text(anchors, "html")), "mail", gaps=[], **both)
    out.add("links-in-text.eml", mail("News", text(" ".join([*others(6000), last]))), "mail", gaps=[], **both)
    out.add("links.txt", "\n".join([*others(6000), last]).encode(), "text", gaps=[], **both)
    out.add("names.txt", "\n".join([*(url[7:-1] for url in others(6000)), "listed.test"]).encode(), "text", **listed)
    out.add("long.txt", b"Nothing to see here.\n" * 60_000 + last.encode(), "text", gaps=[], **both)
    out.add("wide.txt", wide(f"See {last}"), "text", gaps=[], **both)
    filler = "".join(f"Line {zlib.crc32(b'%d' % number)} says nothing at all. " for number in range(500_000))
    out.add("long.docx", docx(f"<w:r><w:t>{filler}</w:t></w:r><w:r><w:t>{last}</w:t></w:r>"), "docx", gaps=[], **both)
    out.add("spaces.doc", doc(f'\x13{" " * 5000}HYPERLINK "{LOOKALIKE}"\x14x\x15', {}), "doc",
            rules=["link-imitates-name"])

    out.add("annotation.pdf", long_pdf(201, page=link(f"/S /URI /URI ({BAD})")), "pdf", gaps=[], **listed)
    out.add("text.pdf", long_pdf(201, TEXT.replace("Hello", last)), "pdf", gaps=[], **both)
    squares = "".join(f"{x} {y} 1 1 re\n" for x, y in qr_modules(BAD))
    drawings = {"small": "1.6 0 0 -1.6 200 600 cm 0 g", "pale-and-turned": "3 2 2 -3 200 400 cm 0.6 g"}
    for name, drawing in drawings.items():
        out.add(f"qr-{name}.pdf", long_pdf(12, f"q {drawing}\n{squares}f Q"), "pdf", features=["qr_code"], **listed)

    encoded = [b64(f"nothing in number {number}".encode()) for number in range(1100)]
    deep = BAD
    for _ in range(5):
        deep = b64(deep.encode())
    out.add("encoded.txt", " ".join([*encoded, deep]).encode(), "text", gaps=[], **listed)
    wrapper = "https://secure-web.cisco.com/0/"
    wrapped = BAD
    for _ in range(7):
        wrapped = wrapper + wrapped.replace("%", "%25").replace("/", "%2F")
    out.add("wrapped.txt", wrapped.encode(), "text", gaps=[], **listed)

    head, part = crlf(HEADERS) + b"Content-Type: multipart/mixed; boundary=b\r\n\r\n", b"--b\r\n" + BODY
    line = last.encode() + b"\r\n"
    for name, data in {
        "preamble": head + line + part + b"--b--\r\n",
        "before-a-guess": head.replace(b"=b", b"=absent") + line + part + b"--b--\r\n",
        "between": head + part + b"--b--\r\n" + line + part + b"--b--\r\n",
        "epilogue": head + part + b"--b--\r\n" + line,
        "among-headers": mail("News", BODY, headers=b"see " + line),
        "subject": mail(last, BODY),
    }.items():
        out.add(f"{name}.eml", data, "mail", gaps=[], **both)
