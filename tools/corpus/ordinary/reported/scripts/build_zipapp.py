#!/usr/bin/env python3
"""Bundle a package into one runnable file and try it."""
import subprocess
import sys
import tempfile
import zipapp
from pathlib import Path


def build(source, target):
    zipapp.create_archive(source, target, interpreter="/usr/bin/env python3", compressed=True)
    done = subprocess.run([sys.executable, target, "--version"], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"smoke test failed:\n{done.stderr}")
    print(f"{target}: {Path(target).stat().st_size} bytes, reports {done.stdout.strip()}")


if len(sys.argv) > 1:
    build(sys.argv[1], "app.pyz")
else:
    with tempfile.TemporaryDirectory() as tmp:
        Path(tmp, "__main__.py").write_text('print("demo 0.1")\n')
        build(tmp, "demo.pyz")
