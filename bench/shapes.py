"""Training jobs drawn from a seed, over the ranges that users have."""

import math
import random


def shapes(seed, count):
    """Yields the kind of each job and its name for the benchmark. Only jobs that a peer runs by the same algorithm are drawn."""
    draw = random.Random(seed)

    def between(low, high):
        value = math.exp(draw.uniform(math.log(low), math.log(max(low, high))))
        return max(int(float(f"{value:.2g}")), 1)

    for index in range(count):
        sparse, many = index % 5 >= 3, index % 2 == 1
        classes = between(3, 100) if many else 2
        entries = between(8, 300) if sparse else between(2, 2000)
        rows = between(2000, min(1e6, (1e7 if sparse else 3e7) / entries, 1e9 / entries / classes))
        epochs = between(1, min(300, 1e9 / rows / (entries + 20) / (classes if many else 1)))
        noise = draw.choice([0, 0.01, 0.05, 0.2])
        data = (f"zipf-{rows}-{between(1000, min(1e6, 1e7 / classes))}-{classes}-{noise}-{entries}" if sparse else
                f"noisy-{rows}-{entries}-{classes}-{noise}")
        joint = many and not sparse and draw.random() < 0.5  # mlpack has it, for dense rows in their own order
        order = "" if joint else draw.choice(["", "", "/order:shuffle", "/order:shuffle/keep:average"])
        scheme = "/scheme:joint" if joint else "/scheme:ovr" if many else ""
        kind = f"{'sparse' if sparse else 'dense'}, {'joint' if joint else 'one-vs-rest' if many else 'two classes'}"
        yield kind, f"fit/{data}/epochs:{epochs}{scheme}{order}"
