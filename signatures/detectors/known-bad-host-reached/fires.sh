#!/bin/sh
getent hosts gate.listed.test
exit 0
