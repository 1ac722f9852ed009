#!/bin/sh
ps -eo user,pid,args > /tmp/p.txt
