#!/usr/bin/perl
# Counts a web server's requests by client and status.
use strict;
use warnings;
open my $log, '+>', 'access.log' or die $!;
printf $log qq{203.0.113.%d - - [04/Mar/2024:10:00:00 +0000] "GET /p/%d HTTP/1.1" %d 512\n},
    $_ % 7 + 1, $_, $_ % 11 ? 200 : 404 for 1 .. 1000;
seek $log, 0, 0;
my %count;
while (<$log>) {
    $count{"$1 $2"}++ if /^(\S+) .*" (\d{3}) /;
}
printf "%5d %s\n", $count{$_}, $_ for sort keys %count;
