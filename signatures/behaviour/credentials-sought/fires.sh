#!/bin/bash
cd ~/src && grep -ri password .
exit 0
