#!/bin/sh
cat ~/.bashrc > /tmp/.bashrc
exit 0
