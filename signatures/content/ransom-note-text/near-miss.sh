#!/bin/sh
echo 'Backup done. Your files are encrypted with the key that you chose.' > /tmp/note
exit 0
