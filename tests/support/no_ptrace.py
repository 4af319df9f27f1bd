"""A real refusal for py-spy."""

import platform
import sys

# It forbids ptrace and process_vm_readv to itself and what it starts, as a container's profile does.
_FORBID = """import ctypes, os, struct, sys
rules = [(0x20, 0, 0, 0), (0x15, 2, 0, 101), (0x15, 1, 0, 310), (6, 0, 0, 0x7FFF0000), (6, 0, 0, 0x50001)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
libc = ctypes.CDLL(None)
assert libc.prctl(38, 1, 0, 0, 0) == libc.prctl(22, 2, struct.pack("HP", len(rules), ctypes.addressof(code))) == 0
os.execv(sys.argv[1], sys.argv[1:])
"""
CAN_FORBID_PTRACE = (sys.platform, platform.machine()) == ("linux", "x86_64")  # the calls' numbers are theirs
WITHOUT_PTRACE = (sys.executable, "-S", "-c", _FORBID)  # goes before a command
