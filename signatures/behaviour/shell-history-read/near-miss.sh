#!/bin/sh
tail -n 5 ~/.bashrc
exit 0
