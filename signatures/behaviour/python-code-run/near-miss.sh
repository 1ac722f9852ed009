#!/bin/sh
python3 --version
exit 0
