#!/bin/sh
echo decoy > "/tmp/decoy$(printf '\342\200\256')fdp.sh"
exit 0
