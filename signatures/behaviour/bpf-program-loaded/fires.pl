#!/usr/bin/perl
# The program has no instructions, so the kernel turns it down.
my ($bpf, $load, $attributes) = (321, 5, pack("L x124", 1));
syscall($bpf, $load, $attributes, length $attributes);
