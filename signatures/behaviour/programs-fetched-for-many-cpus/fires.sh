#!/bin/sh
for cpu in mips mpsl arm7 sh4 x86; do
    curl -s -o /dev/null "http://files.example/decoy.$cpu"
done
exit 0
