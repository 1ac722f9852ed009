#!/bin/bash
mkdir ~/...
cp /bin/true ~/.../decoy
exit 0
