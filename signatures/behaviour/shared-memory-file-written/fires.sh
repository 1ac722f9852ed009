#!/bin/sh
echo decoy > /dev/shm/decoy
exit 0
