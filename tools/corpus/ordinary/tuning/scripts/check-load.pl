#!/usr/bin/perl
# A monitoring plug-in for load, memory and disk space.
use strict;
use warnings;
open my $file, '<', '/proc/loadavg' or die $!;
my ($load) = split ' ', <$file>;
open $file, '<', '/proc/meminfo' or die $!;
my %memory = map { /^(\S+):\s+(\d+)/ } <$file>;
my ($disk) = `df -P /` =~ /(\d+)%/;
my $bad = $load > 8 || $disk > 90 || $memory{MemAvailable} < 50_000;
print $bad ? 'CRITICAL' : 'OK', " | load=$load disk=$disk% available=$memory{MemAvailable}KB\n";
exit($bad ? 2 : 0);
