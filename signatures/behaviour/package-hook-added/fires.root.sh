#!/bin/sh
mkdir -p /etc/apt/apt.conf.d
echo 'APT::Update::Pre-Invoke {"true";};' > /etc/apt/apt.conf.d/99decoy
exit 0
