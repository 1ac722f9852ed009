#!/bin/sh
echo decoy | grep -P 'd\w+'
exit 0
