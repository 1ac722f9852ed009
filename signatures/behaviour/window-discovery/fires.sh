#!/bin/sh
xwininfo -root -tree
exit 0
