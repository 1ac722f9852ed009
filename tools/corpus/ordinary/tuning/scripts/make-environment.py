#!/usr/bin/env python3
"""Prepares a developer's checkout: a virtual environment, and local settings with a fresh secret."""
import secrets
import subprocess
import venv
from pathlib import Path

project = Path.home() / "src/portal"
venv.create(project / ".venv", symlinks=True)
settings = project / ".env"
if not settings.exists():
    settings.touch(0o600)
    settings.write_text(f"DEBUG=1\nSECRET_KEY={secrets.token_urlsafe(32)}\nDATABASE_URL=sqlite:///dev.db\n")
subprocess.run([project / ".venv/bin/python", "-c", "import sys; print(sys.prefix)"], check=True)
