#!/usr/bin/perl
# Turn a semicolon-separated contact list into vCards.
use strict;
use warnings;

my $file = $ENV{OUT} || 'contacts.vcf';
open my $out, '>:crlf', $file or die "$file: $!\n";
my $n = 0;
for my $line (@ARGV ? <> : <DATA>) {
    chomp $line;
    my ($last, $first, $mail) = split /;/, $line;
    unless ($mail && $mail =~ /\@/) {
        warn "skipping '$line'\n";
        next;
    }
    print $out "BEGIN:VCARD\nVERSION:3.0\nN:$last;$first\nFN:$first $last\nEMAIL:$mail\nEND:VCARD\n";
    $n++;
}
close $out;
print "$n contacts in $file\n";
__DATA__
Novak;Petra;petra@corp.example
Diallo;Sam;sam@corp.example
