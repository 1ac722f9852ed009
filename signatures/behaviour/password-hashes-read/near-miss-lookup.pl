#!/usr/bin/perl
my @account = getpwuid $<;
print "$account[0]\n";
