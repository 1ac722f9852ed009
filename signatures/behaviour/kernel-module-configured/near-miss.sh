#!/bin/sh
lsmod
exit 0
