"""`make bench` runs every group, and `make bench ARGS=redraws` one."""

import os
import platform
import sys
from importlib import import_module

GROUPS = (
    "engine",
    "accuracy",
    "exact",
    "three_classes",
    "targets",
    "redraws",
    "response",
    "site",
    "published_app",
    "crowd",
    "training",
    "soak",
)

print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
print("| what | Calib | baseline | ratio | target | met |\n|---|---|---|---|---|---|")
for group in sys.argv[1:] or GROUPS:
    if group not in GROUPS:
        sys.exit(f"No benchmark called {group}. Choose from: {', '.join(GROUPS)}.")
    for result in import_module(f"benchmarks.{group}").run():
        print(result, flush=True)
