"""Write motion.csv: synthetic accelerometer readings, in g at 25 Hz, of eight subjects who rest, walk and run."""

from pathlib import Path

import numpy as np
import pandas as pd

random, time, parts = np.random.default_rng(1), np.arange(500) / 25, []
for subject in range(1, 9):
    tilt, vigour, pace = random.normal(0, 0.2, 2), random.uniform(0.6, 1.4), random.uniform(0.85, 1.15)
    for number, (activity, hertz, size) in enumerate(
        (("resting", 0.3, 0.03), ("walking", 1.8, 0.3), ("running", 2.7, 0.7))
    ):
        phase = 2 * np.pi * np.cumsum(hertz * pace * random.normal(1, 0.15, len(time))) / 25
        waves = np.array([0.6 * np.sin(phase + 1), 0.4 * np.sin(phase / 2), np.sin(phase) + 0.3 * np.sin(2 * phase)])
        x, y, z = size * vigour * waves + np.array([*tilt, 1])[:, None] + random.normal(0, 0.1, waves.shape)
        parts.append(
            pd.DataFrame(
                {"subject": f"s{subject}", "activity": activity, "time": time + 30 * number, "x": x, "y": y, "z": z}
            )
        )
pd.concat(parts).round(2).to_csv(Path(__file__).with_name("motion.csv"), index=False)
