#!/bin/sh
timeout 8 ssh -N -o BatchMode=yes -o StrictHostKeyChecking=no -R 9000:files.example:80 relay@relay.test
