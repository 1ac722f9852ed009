#!/bin/sh
iptables -F || nft flush ruleset
