#!/bin/sh
getent group sudo
groups
exit 0
