#!/usr/bin/python3
with open("/tmp/note.txt", "w") as note:
    note.write("decoy")
