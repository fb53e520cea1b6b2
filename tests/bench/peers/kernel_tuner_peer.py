"""Times Kernel Tuner on the sweep that the GPU benchmark runs."""

import time
from pathlib import Path

import numpy as np
from kernel_tuner import tune_kernel


def main() -> None:
    n = 1 << 24
    x = np.ones(n, dtype=np.float32)
    arguments = [np.int32(n), np.float32(2), x, x.copy()]
    source = 'extern "C" ' + Path("kernels/saxpy/saxpy.cu").read_text()
    blocks = {"block_size_x": list(range(32, 1025, 32))}
    start = time.perf_counter()
    tune_kernel("saxpy", source, n, arguments, blocks, lang="CUPY", quiet=True)
    print(f"{time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main()
