#!/bin/sh
timeout 2 xclip -selection clipboard -o
exit 0
