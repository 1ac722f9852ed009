#!/bin/sh
sudo cat /etc/shadow > /tmp/s.txt
