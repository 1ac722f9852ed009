#!/bin/sh
echo decoy > /tmp/letter.txt
mv /tmp/letter.txt /tmp/letter.txt.locked
exit 0
