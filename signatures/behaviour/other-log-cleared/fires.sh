#!/bin/bash
sudo rm /var/log/dpkg.log
exit 0
