#!/usr/bin/perl
# Gives the tables in Documents the line endings that the accounting program wants, and keeps the originals.
use strict;
use warnings;
use File::Find;

find(sub { push @ARGV, $File::Find::name if -f && /\.csv$/ }, "$ENV{HOME}/Documents");
exit unless @ARGV;
print STDOUT scalar(@ARGV), " tables\n";
$^I = '.orig';
while (<>) {
    s/\r?\n$/\r\n/;
    print;
}
