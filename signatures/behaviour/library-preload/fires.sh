#!/bin/sh
echo '# decoy' >> /etc/ld.so.preload
exit 0
