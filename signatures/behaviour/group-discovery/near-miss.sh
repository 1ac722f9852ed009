#!/bin/sh
id -u
exit 0
