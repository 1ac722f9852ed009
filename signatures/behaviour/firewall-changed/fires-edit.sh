#!/bin/bash
sudo sed -i 's/DROP/ACCEPT/' /etc/default/ufw
exit 0
