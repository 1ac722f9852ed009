#!/bin/sh
uname -s
exit 0
