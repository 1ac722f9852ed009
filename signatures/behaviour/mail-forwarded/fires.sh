#!/bin/sh
echo 'copy@mail.example' > ~/.forward
exit 0
