"""HTML pages, SVG drawings and pictures."""

from common import SCRIPT, b64, picture, qr_picture, wide, zip_of

SAVE = ('var a = document.createElement("a"); a.href = URL.createObjectURL(new Blob([bytes]));'
        'a.download = "files.zip"; a.click();')


def html(body, head=""):
    return f"<!DOCTYPE html>\n<html><head><title>Hello</title>{head}</head>\n<body>{body}</body></html>\n".encode()


def svg(body):
    return ('<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64">'
            f'<circle cx="32" cy="32" r="30"/>{body}</svg>\n').encode()


def build(out):
    body = f'<a href="https://page.example/a?b=1&amp;c=2">Link</a><img src="data:image/png;base64,{b64(picture())}">'
    out.ordinary("plain.html", html(body), "html", urls=["https://page.example/a?b=1&c=2"])
    out.ordinary("plain.svg", svg(""), "svg")
    out.ordinary("plain.png", picture(), "png")
    out.add("qr.png", qr_picture("https://qr.example/png"), "png", features=["qr_code"], gaps=[],
            urls=["https://qr.example/png"])

    url = "https://script.example/page"
    script = f'<script>console.log("{url}");</script>'
    out.active("script.html", html(script), "html", ["script"], urls=[url])
    out.active("utf16.html", b"\xff\xfe" + wide(html(script).decode()), "html", ["script"], urls=[url])
    out.active("script.svg", svg(f'<script><![CDATA[console.log("{url}");]]></script>'), "svg", ["script"], urls=[url])
    url = "https://redirect.example/next"
    out.active("refresh.html", html("", f'<META HTTP-EQUIV=Refresh CONTENT="0; URL={url}">'), "html", ["redirect"],
               urls=[url])
    url = "https://form.example/login"
    form = f'<form method="post" action="{url}"><input name="user"><input type="password" name="word"></form>'
    out.active("form.html", html(form), "html", ["form"], urls=[url])

    archive = zip_of({"hello.sh": SCRIPT})
    found = {"features": ["script", "smuggled_file"], "gaps": ["not_run"], "holds": [archive, SCRIPT]}
    as_base64 = f'<script>var bytes = Uint8Array.from(atob("{b64(archive)}"), c => c.charCodeAt(0));{SAVE}</script>'
    out.add("smuggled-base64.html", html(as_base64), "html", **found)
    out.add("smuggled-numbers.html", html(f"<script>var bytes = new Uint8Array({list(archive)});{SAVE}</script>"),
            "html", **found)
    out.add("smuggled.svg", svg(as_base64), "svg", **found)
