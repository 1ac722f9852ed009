#!/bin/sh
cat /media/alex/STICK/notes.txt
exit 0
