#!/bin/sh
mkdir -p /etc/selinux
echo SELINUX=disabled > /etc/selinux/config
setenforce 0
