"""CPU time of each writing command, whole process, as a multiple of `import sympy`.

Run it as `python tests/benchmarks/writing.py`. It fails if a command exceeds the target.
"""

import resource
import subprocess
import sys
from pathlib import Path
from statistics import median

from derive.generate import catalogue

TARGET, RUNS = 4, 5
DERIVE = str(Path(sys.executable).with_name("derive"))
BASELINE = [sys.executable, "-c", "import sympy"]
GAUSSIAN = r"-\frac{n}{2}\log\det S - \frac12\sum_{i=1}^n (x_i-\mu)^T S^{-1}(x_i-\mu)"
LOGISTIC = r"\sum_{i=1}^m \log(1 + \exp(-y_i w^T x_i))"
COMMANDS = {
    "grad: least squares": ["grad", r"\|Ax - b\|^2", "--wrt", "x"],
    "grad: logistic Hessian": ["grad", LOGISTIC, "--wrt", "w", "--hessian"],
    "minimize: ridge": ["minimize", r"\|Xw - y\|^2 + t \|w\|^2", "--wrt", "w", "--given", "t > 0"],
    "minimize: constrained": ["minimize", r"\|Ax - b\|^2", "--wrt", "x", "--subject-to", "Cx = d"],
    "minimize: logistic": ["minimize", LOGISTIC, "--wrt", "w"],
    "maximize: covariance": ["maximize", GAUSSIAN, "--wrt", "S", "--given", r"S \succ 0"],
    **{f"show {name}": ["show", name] for name in catalogue.names()},
}


def cpu_seconds(command):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    worst = 0
    for label, arguments in COMMANDS.items():
        ratios = [cpu_seconds([DERIVE, *arguments]) / cpu_seconds(BASELINE) for _ in range(RUNS)]
        worst = max(worst, median(ratios))
        print(f"{label:32} {median(ratios):.1f}x")
    return worst > TARGET


if __name__ == "__main__":
    sys.exit(main())
