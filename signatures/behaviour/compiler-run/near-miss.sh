#!/bin/sh
gcc --version
exit 0
