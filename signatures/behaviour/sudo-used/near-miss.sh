#!/bin/sh
command -v sudo
exit 0
