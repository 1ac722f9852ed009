#!/bin/sh
ls ~/.local/share
exit 0
