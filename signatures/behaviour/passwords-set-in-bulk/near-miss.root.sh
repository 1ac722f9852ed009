#!/bin/sh
passwd --status "$(id -nu 1000)"
exit 0
