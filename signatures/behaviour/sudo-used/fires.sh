#!/bin/sh
sudo -n true
exit 0
