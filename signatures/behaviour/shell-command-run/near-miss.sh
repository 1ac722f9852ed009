#!/bin/sh
echo decoy | cat
exit 0
