"""Printed generalized linear models and their summaries, Call included."""

from tests.parity.generated._glm import model_case

SAMPLE = 60
RIGHT_SIDES = ["u", "u + v + w", "u * g", "g + h", "0 + g + w", "u + I(2 * u) + h", "1", "u + offset(abs(v) / 1000)"]
CALLS = [("summary(m)",) * 2] * 5 + [("m",) * 2]


def case(random):
    return model_case(random, RIGHT_SIDES, CALLS, "text and call")
