"""Fuzzes the reader and the judge with atheris (`pip install atheris`).

    python tests/benchmarks/fuzz.py FOLDER -max_total_time=1800

The documents in tests/cases are the seeds. The run does not stop at a fault: it saves the first
input of each kind of crash, and each slow one, under FOLDER/faults.
"""

import re
import sys
import time
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["derive.read", "derive.meaning", "derive.judge"]):
    from derive.judge import steps
    from derive.read.document import ReadError
    from derive.read.files import read_text

SLOW_SECONDS = 5
SUFFIXES = (".md", ".tex", ".txt", ".md")
CASES = Path(__file__).parents[1] / "cases"
WORDS = r"""\frac \partial \nabla \sum_{i=1}^n \prod \dots \left( \right) \begin{bmatrix} \\ &
\end{bmatrix} ^{-1} ^T ^+ _{ij} _i \det \operatorname{tr} \log \exp \sqrt \otimes \circ \| | \iff
\Rightarrow \le \succ \neq \in \sim := \mathbb{R}^{n} \times \text{ \hat \mathbf{1} \arg\min_x f(x)
\def \newcommand $$ $ \infty \langle \rangle \min \operatorname{diag} \overset \eqref{a} \label{a}
Let Then where respectively symmetric 设 则 10^{9} 0.5""".split()

folder = Path(sys.argv[1])
faults, corpus = folder / "faults", folder / "corpus"
weigh = steps.weigh


def keep(kind, data):
    path = faults / re.sub(r"\W+", "-", kind)[:120]
    if not path.exists():
        path.write_bytes(data)


def kind_of(error):
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} {Path(frame.filename).stem} {frame.name}"


def check(data):
    def weigh_and_keep(claim):  # the judge would turn the fault into an unchecked step
        try:
            return weigh(claim)
        except RecursionError:
            raise
        except Exception as error:
            keep(kind_of(error), data)
            raise

    steps.weigh = weigh_and_keep
    text, started = data[1:].decode(errors="ignore"), time.process_time()
    try:
        list(steps.judge_document(read_text(text, "fuzz", SUFFIXES[data[0] % 4 if data else 0])))
    except ReadError:
        pass
    except Exception as error:
        keep(kind_of(error), data)
    if time.process_time() - started > SLOW_SECONDS:
        keep(f"slow {len(data)}", data)


faults.mkdir(parents=True, exist_ok=True)
corpus.mkdir(exist_ok=True)
for path in CASES.iterdir():
    text = re.sub(r" *(<!--|%) expect:.*", "", path.read_text(encoding="utf-8"))
    for number, case in enumerate(re.split(r"(?m)^.*case: .*\n", text)):
        (corpus / f"{path.stem}{number}").write_bytes(
            bytes([path.suffix == ".tex"]) + case.encode()
        )
escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in WORDS)
(folder / "words").write_text("".join(f'"{word}"\n' for word in escaped))
options = [f"-dict={folder / 'words'}", "-max_len=700", f"-artifact_prefix={faults}/"]
atheris.Setup([sys.argv[0], str(corpus), *options, *sys.argv[2:]], check)
atheris.Fuzz()
