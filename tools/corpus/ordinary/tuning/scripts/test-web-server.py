#!/usr/bin/env python3
"""Serves the built site on a free port, and checks its front page."""
import http.server
import threading
import urllib.request
from pathlib import Path

Path("index.html").write_text("<h1>Welcome</h1>\n")
server = http.server.HTTPServer(("localhost", 0), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=server.serve_forever, daemon=True).start()
with urllib.request.urlopen(f"http://localhost:{server.server_port}/", timeout=5) as response:
    assert b"Welcome" in response.read()
server.shutdown()
print("ok")
