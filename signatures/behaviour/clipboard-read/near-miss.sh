#!/bin/sh
xclip -version
exit 0
