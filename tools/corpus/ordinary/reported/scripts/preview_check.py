#!/usr/bin/env python3
"""Serve a page locally and check that it loads; --stay keeps serving."""
import functools
import http.server
import sys
import tempfile
import threading
import urllib.request
from pathlib import Path

with tempfile.TemporaryDirectory() as root:
    Path(root, "index.html").write_text("<h1>Closed for the holidays</h1>")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=root)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        with urllib.request.urlopen(url, timeout=10) as reply:
            print(url, reply.status, len(reply.read()), "bytes")
        if "--stay" in sys.argv:
            input("Press Enter to stop. ")
        server.shutdown()
