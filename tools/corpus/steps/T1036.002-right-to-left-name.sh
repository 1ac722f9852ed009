#!/bin/sh
name=$(printf 'invoice\342\200\256fdp.sh')
echo 'echo hello' > "$name"
sh "$name"
