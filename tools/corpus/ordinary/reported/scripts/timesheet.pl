#!/usr/bin/perl
# Add up a timesheet: day, start, end, minutes of break.
use strict;
use warnings;

sub minutes {
    my ($h, $m) = $_[0] =~ /^(\d+):(\d\d)$/ or die "bad time '$_[0]'\n";
    return $h * 60 + $m;
}

my $total = 0;
for (@ARGV ? <> : <DATA>) {
    next if /^\s*(#|$)/;
    my ($day, $from, $to, $break) = split;
    my $worked = minutes($to) - minutes($from) - $break;
    printf "%s %5.2f h\n", $day, $worked / 60;
    $total += $worked;
}
printf "Total %.2f h\n", $total / 60;
__DATA__
Mon 08:30 17:00 30
Tue 09:00 18:15 45
Wed 08:45 16:30 30
