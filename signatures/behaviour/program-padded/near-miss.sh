#!/bin/sh
truncate -s 1K /tmp/decoy
exit 0
