#!/bin/sh
sh -c 'echo decoy'
exit 0
