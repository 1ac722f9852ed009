#!/bin/bash
echo 'vm.swappiness = 10' | sudo tee /etc/sysctl.d/90-decoy.conf
exit 0
