#!/usr/bin/perl
# Replace spaces and brackets in file names. Use -y to really rename.
use strict;
use warnings;
use Getopt::Std;

getopts('y', \my %opt) or die "usage: $0 [-y] [folder]\n";
my $dir = shift // '.';
opendir my $dh, $dir or die "$dir: $!\n";
my $n = 0;
for my $old (sort grep { -f "$dir/$_" } readdir $dh) {
    (my $new = $old) =~ s/[\s()\[\]]+/_/g;
    next if $new eq $old;
    if (-e "$dir/$new") {
        warn "$new exists, skipping\n";
        next;
    }
    print "$old -> $new\n";
    if ($opt{y}) { rename "$dir/$old", "$dir/$new" or warn "$old: $!\n" }
    $n++;
}
print "$n name(s) ", $opt{y} ? "changed\n" : "would change\n";
