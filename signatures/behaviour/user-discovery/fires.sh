#!/bin/sh
whoami
who
exit 0
