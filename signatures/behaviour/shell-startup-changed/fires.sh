#!/bin/sh
echo 'export EDITOR=vi' >> ~/.bashrc
exit 0
