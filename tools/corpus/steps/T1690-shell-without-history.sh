#!/bin/sh
env HISTFILE=/dev/null HISTIGNORE='*' bash -ic whoami
