#!/bin/sh
uname -a
whoami
exit 0
