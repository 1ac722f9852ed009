#!/bin/sh
chmod 644 /etc/gshadow
chmod 640 /etc/gshadow
exit 0
