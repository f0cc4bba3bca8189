"""Prints what mpi4py.futures reaches on 2 ranks at its best chunk size. Usage: with_futures.py short|empty"""

import statistics
import sys
import time
from typing import Callable

from mpi4py.futures import MPIPoolExecutor

SHORT_SECONDS = 100e-6


def give_result(index: int) -> int:
    return 3 * index + 1


def compute(index: int) -> int:
    end = time.perf_counter() + SHORT_SECONDS
    while time.perf_counter() < end:
        pass
    return 3 * index + 1


def rate(pool: MPIPoolExecutor, task: Callable[[int], int], count: int, chunk_size: int) -> float:
    start = time.perf_counter()
    results = list(pool.map(task, range(count), chunksize=chunk_size))
    seconds = time.perf_counter() - start
    if results != [give_result(index) for index in range(count)]:
        sys.exit("mpi4py.futures: wrong result")
    return count / seconds


def best_rate(task: Callable[[int], int], count: int, chunk_sizes: list[int]) -> float:
    with MPIPoolExecutor() as pool:
        return max(statistics.median(rate(pool, task, count, size) for _ in range(3)) for size in chunk_sizes)


if __name__ == "__main__":
    if sys.argv[1] == "short":
        print(best_rate(compute, 2000, [10, 50, 250, 1000]) * SHORT_SECONDS / 2)
    else:
        print(best_rate(give_result, 500_000, [1000, 4000, 16_000, 64_000, 250_000]))
