#!/usr/bin/perl
# Counts each user's logins and sudo commands in the authentication logs.
use strict;
use warnings;

my %count;
for my $log (glob '/var/log/auth.log*') {
    open my $in, '-|', 'zcat', '-f', $log or die "$log: $!";
    while (<$in>) {
        $count{$1}{logins}++ if /session opened for user (\w+)/;
        $count{$1}{sudo}++ if /sudo:\s+(\w+) : .*COMMAND=/;
    }
}
printf "%-12s %4d logins %4d sudo\n", $_, $count{$_}{logins} // 0, $count{$_}{sudo} // 0 for sort keys %count;
