#!/bin/sh
for name in xkqzjvwp qwzxkjvb zvqxjkfw jxqkzwvg vkzqxwjh wqjzxvkc kzxvqjwd fqxzvjkw gjzqwxkv hxvkqzjw; do
    host -W 1 -t A "$name.test"
done
exit 0
