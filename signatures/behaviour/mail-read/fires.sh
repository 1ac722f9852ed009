#!/bin/sh
mkdir -p ~/Maildir/cur
echo decoy > ~/Maildir/cur/1
cat ~/Maildir/cur/1
exit 0
