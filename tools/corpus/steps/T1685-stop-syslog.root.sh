#!/bin/sh
systemctl stop rsyslog.service syslog.socket
systemctl disable rsyslog.service
