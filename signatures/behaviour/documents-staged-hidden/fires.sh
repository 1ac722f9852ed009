#!/bin/sh
mkdir /tmp/.cache
tar -cf /tmp/.cache/d.tar -C ~ Documents
exit 0
