"""Files of which a part cannot be read, and the ordinary files that resemble them."""

import hashlib
import struct

from common import NOTE, SCRIPT, b64, pad, picture, qr_modules, tool, u16, u32, zip_of
from compound import vba_project
from legacy_office import doc
from mails import ATTACHED, BODY, HEADERS, crlf, mail, text
from pages import html, svg
from pdfs import long_pdf, pdf, stream

PAYLOAD = hashlib.shake_128(b"payload").digest(600)
GIF = b"GIF89a" + u16(1, 1) + b"\x80\0\0" + bytes(6) + b"," + u16(0, 0, 1, 1) + b"\0\2\2\x44\1\0;"
BMP = b"BM" + u32(58, 0, 54, 40, 1, 1) + u16(1, 24) + bytes(28)


def limits(out):
    over = {"gaps": ["limit_exceeded"]}
    out.add("too-many-links.txt", "".join(f"http://a.test/{number}\n" for number in range(200_001)).encode(), "text",
            **over)
    out.add("wrappers.txt", b"https://google.com/url?q=" * 34 + b"http://a.test/", "text", **over)
    out.add("long-user.txt", b"http://" + b"a" * 5000 + b"@a.test/", "text", **over)
    out.ordinary("long-query.txt", b"http://a.test/?" + b"a" * 5000, "text")
    out.add("long-subject.eml", mail("word " * 1000, BODY), "mail", **over)
    many = ",\n ".join(f"user{number}@receiver.example" for number in range(2000))
    out.ordinary("recipients.eml", mail("All", BODY, headers=f"Cc: {many}\n".encode()), "mail")
    out.add("pages.pdf", long_pdf(2001, box="0 0 612 9"), "pdf", **over)
    scripts = [f"<< /S /JavaScript /JS {206 + number} 0 R >>" for number in range(201)] + [stream(b"1;")] * 201
    out.add("scripts.pdf", pdf(more=scripts), "pdf", gaps=["limit_exceeded", "not_run", "unsupported"])
    forms = "".join(f'<form action="https://form.example/{number}"></form>' for number in range(60))
    last = '<form action="https://form.example/"><input type="password"></form>'
    out.add("forms.html", html(forms + last), "html", rules=["password-form"])
    out.add("features.html", html("".join(f'<b onclick="{number}">' for number in range(10_001))), "html",
            gaps=["limit_exceeded", "not_run"])


def trailers(out):
    jpeg = tool(["pdftoppm", "-jpeg", "-r", "10", "in.pdf"], {"in.pdf": pdf()})
    for kind, data in {"png": picture(), "jpg": jpeg, "gif": GIF, "bmp": BMP, "pdf": pdf(),
                       "zip": zip_of({"note.txt": NOTE})}.items():
        out.add(f"payload.{kind}", data + PAYLOAD, kind, holds=[PAYLOAD], named=["trailing data"],
                gaps=["unknown_format"])
        out.ordinary(f"padded.{kind}", pad(data, 4096), kind, never=["trailing data"])
    field = u16(0, 0xA01) + u32(14) + b"Image_UTC_Data1704067200000"
    directory = b"SEFH" + u32(106, 1) + u16(0, 0xA01) + u32(len(field), len(field))
    out.ordinary("samsung.jpg", jpeg + field + directory + u32(len(directory)) + b"SEFT", "jpg",
                 never=["trailing data"])
    out.ordinary("second-picture.jpg", jpeg + bytes(100) + jpeg, "jpg", never=["no known format"])
    movie = b"".join(struct.pack(">I", 8 + len(data)) + name + data
                     for name, data in [(b"ftyp", b"mp42" + bytes(4)), (b"moov", b""), (b"mdat", PAYLOAD)])
    out.ordinary("motion.jpg", jpeg + movie, "jpg", holds=[movie], never=["no known format"])
    out.ordinary("no-end.png", picture()[:-12], "png")
    out.add("only-magic.png", picture()[:8] + PAYLOAD, "png", gaps=["corrupt"])
    broken_up = "&#10;".join(b64(picture())[at:at + 76] for at in range(0, len(b64(picture())), 76))
    out.ordinary("inline.svg", svg(f'<image href="data:image/png;base64,{broken_up}"/>'), "svg", holds=[picture()])

    archive = zip_of({"hello.sh": SCRIPT})
    out.with_script("zip-in-sectors.doc", doc("Hello", {}) + pad(archive, 512), "doc", holds=[SCRIPT])
    out.with_script("zip-in-stream.doc", doc("Hello", {"Data": pad(archive, 4096)}), "doc", holds=[SCRIPT])
    out.ordinary("theme.doc", doc("Hello", {"Data": pad(zip_of({"theme/theme1.xml": "<a/>"}), 4096)}), "doc",
                 never=['"name":"theme/'])


def compiled_macros(out):
    def compiled(*lengths):
        return b"\1\x16\3\0\xfe\xca\1\0" + u16(len(lengths)) + b"".join(u16(0, 0, it, 0) + u32(0) for it in lengths)

    out.add("no-source.doc", doc("Hello", {"Macros": vba_project("", cache=compiled(8, 30, 2))}), "doc",
            gaps=["unsupported"])
    out.add("other-source.doc", doc("Hello", {"Macros": vba_project("Sub A()\nEnd Sub\n", cache=compiled(8, 30, 2))}),
            "doc", gaps=["not_run", "unsupported"])
    out.ordinary("no-code.doc", doc("Hello", {"Macros": vba_project("Option Explicit\n", cache=compiled(2, 0))}), "doc")


def drawn_codes(out):
    def table(cell):
        return "<table>" + "".join(f"<tr>{''.join(cell(x, y) for x in range(25))}</tr>" for y in range(25)) + "</table>"

    url = "https://qr.example/drawn"
    dark, found = qr_modules(url), {"features": ["qr_code"], "urls": [url], "gaps": []}
    coloured = table(lambda x, y: f'<td bgcolor="{"#000" if (x, y) in dark else "#fff"}"></td>')
    out.add("table.eml", mail("Scan this", text(coloured, "html")), "mail", **found)
    out.add("classes.html", html(table(lambda x, y: f'<td class="c{int((x, y) in dark)}">&nbsp;</td>')), "html",
            **found)
    for name, options in {"rectangles": [], "path": ["--svg-path"], "joined": ["--rle"]}.items():
        out.add(f"{name}.svg", tool(["qrencode", "-t", "SVG", *options, "-o", "-", url], {}), "svg", **found)
    shades = table(lambda x, y: f'<td bgcolor="#{0 if (x, y) in dark else 15:x}0{x:02}{y:02}"></td>')
    out.add("shades.html", html(shades), "html", gaps=["unsupported"])
    boxes = "".join(f'<div style="position:absolute;left:{x}em;top:{y}em;background:#000"></div>' for x, y in dark)
    out.add("boxes.html", html(boxes), "html", gaps=["unsupported"])
    out.ordinary("blank-form.html", html(table(lambda x, y: f'<td class="c{y % 2}"></td>')), "html")
    out.ordinary("numbers.html", html(table(lambda x, y: f'<td class="c{int((x, y) in dark)}">{x}</td>')), "html")


def build(out):
    for group in [limits, trailers, compiled_macros, drawn_codes]:
        group(out)
    head = crlf(HEADERS) + b"Content-Type: multipart/mixed; boundary=absent\r\n\r\n"
    out.add("lost-part.eml", head + b"Hello.\r\n" * 30 + b"--b\r\n" + ATTACHED + b"--b--\r\n", "mail", gaps=["corrupt"])
