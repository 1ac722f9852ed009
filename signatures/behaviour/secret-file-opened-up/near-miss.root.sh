#!/bin/sh
chmod 640 /etc/gshadow
exit 0
