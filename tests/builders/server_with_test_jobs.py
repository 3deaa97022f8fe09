"""The real server, with jobs that echo, fail, hang and crash.

With the argument `serve` it runs as the command line does, and otherwise as the add-on starts it.
"""

import ctypes
import faulthandler
import os
import runpy
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import motionwright
from motionwright.server import jobs
from motionwright.wire.job import Job


def echo(engine, request, progress):
    return request


def divide(engine, request, progress):
    return {"quotient": 1 / 0}


def hang(engine, request, progress):
    progress(0.5)
    time.sleep(600)


def crash(engine, request, progress):
    if sys.argv[1] != request["unless_on"]:
        faulthandler._sigsegv() if os.name != "nt" else ctypes.windll.kernel32.ExitProcess(0xC0000005)
    return {"device": sys.argv[1]}


def surroundings(engine, request, progress):
    offline = {"HF_HUB_OFFLINE": os.environ.get("HF_HUB_OFFLINE")}
    return {"engine": motionwright.__file__, "working_folder": str(Path.cwd()), "variables": offline}


TEST_JOBS = {}
for handler in (echo, divide, hang, crash, surroundings):
    TEST_JOBS |= jobs.served(Job(f"testing.{handler.__name__}", Any, Any), handler)
jobs.MODULES += ("testing",)
sys.modules[f"{jobs.__name__}.testing"] = SimpleNamespace(JOBS=TEST_JOBS)
runpy.run_module("motionwright" if sys.argv[1] == "serve" else "motionwright.server", run_name="__main__")
