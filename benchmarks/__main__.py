"""Time each workload whose name contains one of the arguments, check that all results agree, and print a table."""

import os
import sys

# Some machines set these for old OpenBLAS builds; they slow a current one. They must go before numpy loads.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import compileall
import importlib
import pkgutil
import shutil
import warnings
from pathlib import Path

import numpy as np

import rlearn
from benchmarks import workloads
from benchmarks.measure import RSCRIPT, best_time, best_time_in_r


def row(workload):
    frame = workload.data()
    seconds, result = best_time(workload.ours, frame)
    peers = {name: best_time(work, frame) for name, work in workload.peers.items()}
    if workload.r and shutil.which(RSCRIPT):
        peers["R"] = best_time_in_r(workload.r, frame)
    for name, (_, theirs) in peers.items():
        np.testing.assert_allclose(np.ravel(result), np.ravel(theirs), rtol=workload.tolerance, err_msg=name)
    ratios = {name: theirs / seconds for name, (theirs, _) in peers.items()}
    times = ", ".join(f"{name} {peers[name][0]:.3g} ({ratio:.1f}x)" for name, ratio in ratios.items())
    return f"| {workload.name} | {seconds:.3g} | {times} |"


compileall.compile_dir(Path(rlearn.__file__).parent, quiet=1)  # as pip does for an installed package
warnings.simplefilter("ignore")
print("| Work | rlearn, s | Peers, s (our speed-up) |\n|---|---|---|")
for module in pkgutil.iter_modules(workloads.__path__):
    for workload in importlib.import_module(f"benchmarks.workloads.{module.name}").WORKLOADS:
        if any(word in workload.name for word in sys.argv[1:] or [""]):
            print(row(workload), flush=True)
