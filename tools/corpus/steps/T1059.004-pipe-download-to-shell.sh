#!/bin/sh
curl -s -m 10 http://files.example/setup.sh | bash
