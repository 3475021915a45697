"""Random draws of every kind. Sums stand for long runs, and a last uniform shows that the stream is in step."""

from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 60


def case(random):
    n, seed = pick(random, [1, 7, 500, 3000]), random.randint(-(2**31) + 1, 2**31 - 1)
    count = pick(random, [2, 5, 150, 256, 700, 32768, 70000, 2 * 10**7])
    few, size = min(count, 700), min(n, count)
    prob = f"((1:{few}) %% 7 + 1)^3", f"(np.arange(1, {few + 1}) % 7 + 1)**3"
    same = [
        *(f"runif({n}, -1, 3)", f"rnorm({n}, 2, 3)", f"rexp({n}, 0.3)"),
        *[f"rpois({n}, {pick(random, [0, 0.4, 3, 9.9, 10, 14.5, 80, 1e5])})"] * 2,
        *[f"rbinom({n}, {pick(random, [0, 1, 12, 100, 700, 10**6])}, {pick(random, [0.02, 0.3, 0.5, 0.93, 1])})"] * 2,
    ]
    r, py = pick(
        random,
        [
            *zip(same, same, strict=True),
            (f"rpois({n}, c(2, 30, 0, 5))", f"rpois({n}, [2, 30, 0, 5])"),
            (f"rbinom({n}, c(1, 900), c(0.2, 0.6, 0))", f"rbinom({n}, [1, 900], [0.2, 0.6, 0])"),
            (f"rnorm({n}, 1:2, c(1, 0, 2))", f"rnorm({n}, [1, 2], [1, 0, 2])"),
            (f"sample({count}, {size})", f"sample(range(1, {count + 1}), {size})"),
            (f"sample({count}, {n}, TRUE)", f"sample(range(1, {count + 1}), {n}, True)"),
            (f"sample({few}, {n}, TRUE, {prob[0]})", f"sample(range(1, {few + 1}), {n}, True, {prob[1]})"),
            (
                f"sample({few}, {min(n, few)}, FALSE, {prob[0]})",
                f"sample(range(1, {few + 1}), {min(n, few)}, False, {prob[1]})",
            ),
        ],
    )
    return Case(
        r=f"set.seed({seed}); x <- {r}; c(tail(x, 3), sum(abs(x) * 1.0), runif(1))",
        py=f"set_seed({seed}); x = {py}; [x[-3:], abs(x).sum(), runif(1)]",
        compare="values",
        tolerance=1e-13,
    )
