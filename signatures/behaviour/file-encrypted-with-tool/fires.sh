#!/bin/sh
echo decoy | openssl enc -aes-128-cbc -k decoy -out /tmp/decoy.bin
exit 0
