#!/bin/sh
sudo -l
sudo visudo -c
exit 0
