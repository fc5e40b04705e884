#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Counts the instructions of a Python expression, with only fcntl and ctypes.

The numbers and the structures are those of <linux/pmc.h>.
"""
import ctypes
import fcntl
from ctypes import c_int32, c_uint32, c_uint64

IOC_MAGIC = 0xBE
GETCPUINFO, PMCALLOCATE, PMCRW, PMCSTART, PMCSTOP = 2, 7, 12, 14, 15
CLASS_K8, CLASS_IAP, VENDOR_AMD = 0x2, 0x7, 2
MODE_TC, CPU_ANY, F_OLDVALUE = 3, -1, 0x20
RETIRED_INSTRUCTIONS, SELECT_USR = 0xC0, 0x10000


def fields(kind, names):
    return [(name, kind) for name in names.split()]


class CpuInfo(ctypes.Structure):
    _fields_ = (fields(c_uint32, "size flags reason vendor family model stepping perfmon")
                + fields(c_uint32, "ncpu npmc nclass ncore_types")
                + [("classes", c_uint32 * 4 * 8), ("core_types", c_uint32 * 4 * 4)])


class Config(ctypes.Structure):
    _fields_ = fields(c_uint64, "select extra") + fields(c_uint32, "rows reserved")


class Event(ctypes.Structure):
    _fields_ = (fields(c_uint32, "class_id subclass core_types tag")
                + fields(c_uint64, "count log_id") + [("config", Config * 4)]
                + fields(c_uint32, "out_id out_rings") + [("out_count", c_uint64)])


class Allocate(ctypes.Structure):
    _fields_ = (fields(c_uint32, "size mode flags") + [("cpu", c_int32)]
                + fields(c_uint32, "nevents event_size") + [("events", c_uint64)]
                + fields(c_uint32, "sample_fields stack_size out_reason out_culprits"))


class Simple(ctypes.Structure):
    _fields_ = fields(c_uint32, "size id")


class ReadWrite(ctypes.Structure):
    _fields_ = fields(c_uint32, "size id flags reserved") + [("value", c_uint64)]


def call(device, op, argument):
    argument.size = ctypes.sizeof(argument)
    fcntl.ioctl(device, IOC_MAGIC << 8 | op, argument)
    return argument


def instructions_of(function):
    # Closing the device frees the PMC.
    with open("/dev/pmc", "r+b", buffering=0) as device:
        is_amd = call(device, GETCPUINFO, CpuInfo()).vendor == VENDOR_AMD
        event = Event(class_id=CLASS_K8 if is_amd else CLASS_IAP)
        event.config[0].select = RETIRED_INSTRUCTIONS | SELECT_USR
        call(device, PMCALLOCATE, Allocate(mode=MODE_TC, cpu=CPU_ANY, nevents=1,
                                           event_size=ctypes.sizeof(event),
                                           events=ctypes.addressof(event)))
        pmc = Simple(id=event.out_id)
        call(device, PMCSTART, pmc)
        function()
        call(device, PMCSTOP, pmc)
        return call(device, PMCRW, ReadWrite(id=pmc.id, flags=F_OLDVALUE)).value


if __name__ == "__main__":
    for n in 10_000, 20_000:
        print(instructions_of(lambda: sum(range(n))), f"instructions in sum(range({n}))")
