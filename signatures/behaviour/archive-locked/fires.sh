#!/bin/sh
echo decoy > /tmp/note
zip -q -P decoy /tmp/note.zip /tmp/note
exit 0
