#!/bin/sh
echo decoy > /tmp/decoy.pdf.sh
exit 0
