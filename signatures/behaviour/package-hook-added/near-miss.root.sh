#!/bin/sh
mkdir -p /etc/apt/apt.conf.d
echo 'Acquire::Retries "3";' > /etc/apt/apt.conf.d/99decoy
exit 0
