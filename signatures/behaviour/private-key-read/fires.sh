#!/bin/sh
cat ~/.ssh/id_decoy > /dev/null
exit 0
