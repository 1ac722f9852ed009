#!/bin/sh
tar -C /etc -cf /tmp/acc.tar passwd shadow gshadow
