#!/bin/sh
getent passwd root
exit 0
