#!/bin/sh
ss -tunap || busybox netstat -an
