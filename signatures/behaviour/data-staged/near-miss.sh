#!/bin/sh
echo decoy > /tmp/note
exit 0
