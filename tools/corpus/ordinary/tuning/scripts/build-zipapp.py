#!/usr/bin/env python3
"""Packs a Python tool as one file, and tries it."""
import compileall
import subprocess
import zipapp
from pathlib import Path

Path("wordcount").mkdir(exist_ok=True)
Path("wordcount/__main__.py").write_text("import sys\nprint(len(sys.stdin.read().split()))\n")
compileall.compile_dir("wordcount", quiet=1)
zipapp.create_archive("wordcount", "wordcount.pyz", "/usr/bin/env python3", compressed=True)
assert subprocess.check_output(["./wordcount.pyz"], input=b"one two three") == b"3\n"
