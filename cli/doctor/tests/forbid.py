"""usage: forbid.py CALL PROGRAM...

Runs the program with one system call refused, as a container's seccomp profile does.
"""

import ctypes
import errno
import os
import platform
import struct
import sys

CALLS = {"x86_64": {"perf_event_open": 298, "process_vm_readv": 310},
         "aarch64": {"perf_event_open": 241, "process_vm_readv": 270}}[platform.machine()]
LOAD_NUMBER, JUMP_IF_EQUAL, RETURN = 0x20, 0x15, 0x06
REFUSE, ALLOW = 0x50000 | errno.EPERM, 0x7FFF0000
SET_NO_NEW_PRIVS, SET_SECCOMP, FILTER = 38, 22, 2

steps = [(LOAD_NUMBER, 0, 0, 0), (JUMP_IF_EQUAL, 0, 1, CALLS[sys.argv[1]]),
         (RETURN, 0, 0, REFUSE), (RETURN, 0, 0, ALLOW)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
program = struct.pack("HP", len(steps), ctypes.addressof(code))
prctl = ctypes.CDLL(None).prctl
zero = ctypes.c_ulong(0)
if prctl(SET_NO_NEW_PRIVS, 1, zero, zero, zero) or prctl(SET_SECCOMP, FILTER, program):
    sys.exit("the filter could not be installed")
os.execvp(sys.argv[2], sys.argv[2:])
