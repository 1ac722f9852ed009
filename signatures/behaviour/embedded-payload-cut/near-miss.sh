#!/bin/sh
head -n 1 "$0"
exit 0
