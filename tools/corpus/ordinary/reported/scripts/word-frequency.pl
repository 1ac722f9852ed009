#!/usr/bin/perl
# The commonest words in some text files.
use strict;
use warnings;
use Getopt::Long;

my $top = 10;
GetOptions('top=i' => \$top) or die "usage: $0 [--top N] [files]\n";
my @files = @ARGV ? @ARGV : glob "$ENV{HOME}/Documents/*.txt";
my %skip = map { $_ => 1 } qw(the and for that with this);
my %count;
for my $file (@files) {
    open my $fh, '<', $file or do { warn "$file: $!\n"; next };
    while (<$fh>) {
        $count{$_}++ for grep { !$skip{$_} } map { lc } /([A-Za-z]{3,})/g;
    }
    close $fh;
}
my @words = sort { $count{$b} <=> $count{$a} or $a cmp $b } keys %count;
splice @words, $top if @words > $top;
printf "%5d %s\n", $count{$_}, $_ for @words;
print "No text found.\n" unless @words;
