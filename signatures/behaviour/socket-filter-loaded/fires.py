#!/usr/bin/python3
"""The program has no instructions, so the kernel turns it down."""
import ctypes

attributes = ctypes.create_string_buffer(b"\x01", 128)
ctypes.CDLL(None).syscall(321, 5, attributes, 128)
