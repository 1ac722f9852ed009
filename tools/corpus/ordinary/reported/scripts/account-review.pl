#!/usr/bin/perl
# Quarterly access review: login accounts and their groups.
use strict;
use warnings;

my $min_uid = shift // 1000;
my %groups;
while (my ($name, undef, undef, $members) = getgrent) {
    push @{ $groups{$_} }, $name for split ' ', $members;
}
endgrent;
open my $out, '>', 'access-review.csv' or die "access-review.csv: $!\n";
print $out "login,uid,shell,groups\n";
open my $pw, '<', '/etc/passwd' or die "/etc/passwd: $!\n";
while (<$pw>) {
    chomp;
    my ($login, $uid, $shell) = (split /:/)[0, 2, 6];
    next if $uid < $min_uid || $shell =~ /nologin|false/;
    print $out join(',', $login, $uid, $shell, join ' ', @{ $groups{$login} || [] }), "\n";
}
close $out or die "write failed: $!\n";
print "Wrote access-review.csv\n";
