#!/bin/sh
echo '/bin/true' >> ~/.bashrc
exit 0
