#!/bin/sh
sudo install -m 2755 -g shadow /usr/bin/id /var/tmp/idg
