#!/bin/sh
getent hosts unlisted.test
exit 0
