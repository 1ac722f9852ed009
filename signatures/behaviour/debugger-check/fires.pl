#!/usr/bin/perl
my ($ptrace, $traceme) = (101, 0);
syscall($ptrace, $traceme, 0, 0, 0);
