#!/usr/bin/perl
# Compresses the daily logs, and removes the originals.
use strict;
use warnings;
use IO::Compress::Gzip qw(gzip $GzipError);
mkdir 'logs';
for my $day (1 .. 28) {
    open my $log, '>', sprintf('logs/app-02-%02d.log', $day) or die $!;
    print $log "job $_ done\n" for 1 .. 100;
}
for my $log (glob 'logs/*.log') {
    gzip($log => "$log.gz") or die $GzipError;
    unlink $log;
}
