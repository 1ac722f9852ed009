#!/usr/bin/python3
import os

descriptor = os.memfd_create("buffer")
os.write(descriptor, b"scratch data")
