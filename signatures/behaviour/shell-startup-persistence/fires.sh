#!/bin/sh
echo '/bin/true > /dev/null 2>&1 &' >> ~/.bashrc
exit 0
