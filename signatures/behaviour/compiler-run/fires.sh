#!/bin/sh
echo 'int decoy;' > /tmp/decoy.c
gcc -c -o /tmp/decoy.o /tmp/decoy.c
exit 0
