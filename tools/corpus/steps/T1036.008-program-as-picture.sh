#!/bin/sh
install -m 755 /usr/bin/id /tmp/holiday.jpg
/tmp/holiday.jpg
