"""Pictures with writing and QR codes, in mails and documents, and links in unusual places."""

import zlib

from common import SCRIPT, locked_zip, qr_modules, qr_picture, tool, u16, u32
from legacy_office import doc, rtf, xls
from mails import BODY, attachment, mail, text
from office import docx
from pages import html
from pdfs import long_pdf, pdf, stream

READ = "picture-text.txt"
LONG = text(" ".join(f"word{first}{second}" for first in "abcdefghij" for second in "abcdefghij"))


def written(*lines, form="-png"):
    """A picture of the lines, 612 pixels wide."""
    content = "BT /F1 20 Tf 30 TL 20 780 Td " + "".join(f"({line}) '" for line in lines) + " ET"
    return tool(["pdftoppm", form, "-r", "72", "-H", "200", "in.pdf"], {"in.pdf": pdf(content=content)})


def scanned(*lines):
    """The content of a page that is only a picture."""
    pixels = written(*lines, form="-gray").split(b"\n", 3)[3]
    return f"q 612 0 0 200 0 500 cm BI /W 612 /H 200 /CS /G /BPC 8 /F [/AHx /Fl] ID {zlib.compress(pixels).hex()}> EI Q"


def writing(out):
    url, number = "https://mailbox.example/renew", "+1 202 555 0143"
    lure = written("Your mailbox is full and will be closed.", f"Go to {url} today", f"or call {number}")
    attached, found = attachment("note.png", lure, "image/png"), {"urls": [url], "named": [READ], "gaps": []}
    out.add("lure.png", lure, "png", features=["phone_number"], says=[number], **found)
    out.add("short.eml", mail("Notice", BODY, attached), "mail", **found)
    out.add("pointed.eml", mail("See the screenshot", LONG, attached), "mail", **found)
    out.ordinary("long.eml", mail("Minutes", LONG, attached), "mail", never=[READ])
    out.ordinary("logo.eml", mail("Thanks", BODY, attachment("logo.png", written("ACME"), "image/png")), "mail",
                 never=[READ])
    out.add("lure.doc", doc("", {"Data": office_art(lure)}), "doc", **found)
    out.add("scan.pdf", long_pdf(12, scanned(f"Please go to {url} today")), "pdf", **found)
    out.ordinary("print.pdf", pdf(), "pdf", never=[READ])

    # Tesseract takes the second one's zero for a letter.
    for name, password in {"plain": "Winter-4827", "misread": "Tr0ub4dor"}.items():
        locked = attachment("a.zip", locked_zip({"hello.sh": SCRIPT}, password))
        picture = attachment("a.png", written(f"Password: {password}"), "image/png")
        out.with_script(f"password-{name}.eml", mail("Papers", LONG, locked, picture), "mail", ["password_in_mail"],
                        holds=[SCRIPT])
    locked = attachment("a.zip", locked_zip({"hello.sh": SCRIPT}, "Winter-4827"))
    pixels = written("Winter-4827", form="-gray").split(b"\n", 3)[3]
    image = stream(pixels, "/Subtype /Image /Width 612 /Height 200 /ColorSpace /DeviceGray /BitsPerComponent 8")
    letter = pdf(content=f"BT /F1 6 Tf 9 99 Td ({'word ' * 30}) Tj ET 612 0 0 200 0 500 cm /I Do", more=[image])
    letter = letter.replace(b"/Resources <<", b"/Resources << /XObject << /I 5 0 R >>")
    out.with_script("password-in-pdf.eml", mail("Papers", LONG, locked, attachment("a.pdf", letter)), "mail",
                    ["password_in_mail"], holds=[SCRIPT])


def office_art(png):
    return u16(0x6E00, 0xF01E) + u32(17 + len(png)) + bytes(17) + png


def codes(out):
    url = "https://qr.example/inside"
    found, dark = {"features": ["qr_code"], "urls": [url], "gaps": []}, set(qr_modules(url))
    art = office_art(qr_picture(url))
    out.add("qr.doc", doc("Hello", {"Data": bytes(68) + art}), "doc", **found)
    pieces = u16(0xEB, 99) + art[:99] + u16(0x3C, len(art) - 99) + art[99:]
    out.add("qr.xls", xls({}, globals_=pieces), "xls", **found)
    rows = b"".join(bytes(3 * [0 if (x // 4, y // 4) in dark else 255]) for y in range(99, -1, -1) for x in range(100))
    bitmap = u32(40, 100, 100) + u16(1, 24) + bytes(24) + rows
    out.add("qr.rtf", rtf(r"{\pict\dibitmap0 " + bitmap.hex() + "}"), "rtf", **found)
    squares = "".join(f"{x} {y} 1 1 re\n" for x, y in dark)
    page = pdf(content=f"q 6 0 0 -6 200 600 cm 0 g\n{squares}f Q")
    out.add("qr.tif", tool(["pdftoppm", "-tiff", "-r", "72", "-singlefile", "in.pdf", "out"], {"in.pdf": page}), "tif",
            **found)

    def cell(x, y):
        return f'<w:tc><w:tcPr><w:shd w:fill="{"000000" if (x, y) in dark else "FFFFFF"}"/></w:tcPr><w:p/></w:tc>'

    table = "".join(f"<w:tr>{''.join(cell(x, y) for x in range(25))}</w:tr>" for y in range(25))
    out.add("qr-table.docx", docx(f"</w:p><w:tbl>{table}</w:tbl><w:p>"), "docx", **found)
    dots = "".join(f'<g transform="translate({x} {y})"><rect width="1" height="1" rx=".2"/></g>' for x, y in dark)
    turned = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-8 -2 36 36"><g transform="rotate(10)">{dots}</g></svg>'
    out.add("groups.svg", turned.encode(), "svg", **found)
    curves = "".join(f"M{x} {y}h.7q.3 0 .3 .3v.7h-1z" for x, y in dark)
    out.add("curves.html", html(f'<svg viewBox="-2 -2 30 30"><path d="{curves}"/></svg>'), "html", **found)
    halves = tool(["qrencode", "-t", "UTF8", "-o", "-", url], {}).decode()
    out.add("half-blocks.eml", mail("Scan this", text(halves)), "mail", **found)
    blocks = "<br>".join("".join("██" if (x, y) in dark else "&nbsp;&nbsp;" for x in range(25)) for y in range(25))
    out.add("blocks.eml", mail("Scan this", text(f"<tt>{blocks}</tt>", "html")), "mail", **found)
    out.ordinary("bars.txt", "".join("█" * length + "\n" for length in range(1, 40)).encode(), "text")


def links(out):
    url, judged = "https://paypa1.test/a", {"rules": ["link-imitates-name"]}
    out.add("unlinked.eml", mail("Notice", text(f"<p>Go to {url}</p>", "html")), "mail", **judged)
    out.add("unlinked.html", html(f"<p>Go to {url}</p>"), "html", **judged)
    out.add("joined.txt", f"Go to{url}".encode(), "text", **judged)
    out.add("row.csv", f"name,first,second\nAnn,https://a.test/,{url}\n".encode(), "text", **judged)
    out.add("markdown.txt", f"See [https://a.test/]({url})".encode(), "text", **judged)
    out.add("unlinked.doc", doc(f"Go to {url}", {}), "doc", **judged)


def build(out):
    for group in [writing, codes, links]:
        group(out)
