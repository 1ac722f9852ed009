#!/bin/sh
sudo service apparmor stop
sudo ln -sf /dev/null /etc/systemd/system/apparmor.service
