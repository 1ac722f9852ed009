#!/bin/sh
echo decoy > /tmp/note
zip -q /tmp/note.zip /tmp/note
exit 0
