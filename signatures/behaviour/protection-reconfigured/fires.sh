#!/bin/bash
echo 'kernel.randomize_va_space = 0' | sudo tee /etc/sysctl.d/90-decoy.conf
exit 0
