#!/bin/sh
sh -c "trap 'echo decoy' EXIT"
exit 0
