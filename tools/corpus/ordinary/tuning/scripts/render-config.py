#!/usr/bin/env python3
"""Writes an application's settings, with fresh secrets."""
import os
import secrets
import string
from pathlib import Path

template = string.Template("DATABASE_URL=postgres://shop:$password@db.example.com/shop\nSECRET_KEY=$key\n")
settings = Path.home() / "shop" / ".env"
settings.parent.mkdir(exist_ok=True)
settings.write_text(template.substitute(password=secrets.token_urlsafe(16), key=secrets.token_hex(32)))
os.chmod(settings, 0o600)
print("wrote", settings)
