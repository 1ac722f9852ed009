#!/usr/bin/python3
import zipfile

with zipfile.ZipFile("/tmp/notes.zip", "w") as archive:
    archive.writestr("note.txt", "decoy")
