"""Partitioning around medoids."""

import rlearn as rl
from benchmarks.measure import Workload, gaussian


def ours(frame):
    return rl.pam(frame, 6).objective["swap"]


WORKLOADS = [Workload("pam, 3000 x 9, k = 6", lambda: gaussian(3000, 8), ours, {}, "cluster::pam(d, 6)$objective[2]")]
