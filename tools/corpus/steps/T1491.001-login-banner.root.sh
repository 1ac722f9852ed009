#!/bin/sh
echo 'This machine has been defaced (test).' > /etc/motd
