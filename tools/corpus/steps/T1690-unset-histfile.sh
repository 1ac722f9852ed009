#!/bin/bash
unset HISTFILE
set +o history
id
