#!/bin/sh
bash -lc true
cat ~/.bashrc > /tmp/.bashrc
exit 0
