#!/usr/bin/perl
# Do our mail servers answer?
use strict;
use warnings;
use IO::Select;
use IO::Socket::INET;

my @targets = @ARGV ? @ARGV : qw(mx1.corp.example:25 imap.corp.example:143);
for my $target (@targets) {
    my $sock = IO::Socket::INET->new(PeerAddr => $target, Timeout => 5);
    unless ($sock) {
        print "$target: no connection ($!)\n";
        next;
    }
    my $banner = '';
    sysread $sock, $banner, 200 if IO::Select->new($sock)->can_read(3);
    $banner =~ s/[\r\n].*//s;
    print "$target: ", $banner || 'connected, no greeting', "\n";
    close $sock;
}
