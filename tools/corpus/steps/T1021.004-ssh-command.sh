#!/bin/sh
timeout 8 ssh -o BatchMode=yes -o StrictHostKeyChecking=no admin@192.0.2.20 id
