#!/bin/sh
echo decoy > /tmp/note
tar -cf /tmp/note.tar -C /tmp note
exit 0
