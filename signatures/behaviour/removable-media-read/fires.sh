#!/bin/sh
cat "/media/$USER/STICK/notes.txt"
exit 0
