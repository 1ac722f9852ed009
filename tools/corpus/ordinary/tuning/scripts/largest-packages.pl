#!/usr/bin/perl
# Lists the twenty largest installed packages.
use strict;
use warnings;
local $/ = '';
open my $status, '<', '/var/lib/dpkg/status' or die $!;
my %size;
while (<$status>) {
    my ($name) = /^Package: (\S+)/m;
    $size{$name} = $1 if /^Installed-Size: (\d+)/m;
}
printf "%8d KiB %s\n", $size{$_}, $_ for (sort { $size{$b} <=> $size{$a} } keys %size)[0 .. 19];
