#!/bin/sh
echo 'alex@mail.example' > ~/.signature
exit 0
