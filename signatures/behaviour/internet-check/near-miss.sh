#!/bin/sh
ping -c 1 -W 1 127.0.0.1
exit 0
