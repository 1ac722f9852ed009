#!/bin/sh
echo decoy > /tmp/HOW_TO_DECRYPT.txt
exit 0
