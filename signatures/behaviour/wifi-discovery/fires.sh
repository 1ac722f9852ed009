#!/bin/sh
cat /etc/wpa_supplicant/wpa_supplicant.conf
exit 0
