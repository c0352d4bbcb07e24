"""Time the pretrained models as whole processes, beside XLM-R large in float32 PyTorch.

XLM-R large is the encoder of CometKiwi and MonoTransQuest. It has random weights here, which time
the same, and only its tokenising and forward passes count. Needs PyTorch, transformers and Linux.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from tabulate import tabulate

from benchmarks.timing import run, use_cores
from experiments.measures import rows_by_pair

Pair = tuple[str, str]

# A fast model needs more pairs for its start-up to weigh as little.
DEV_MULTIPLES = {"lite": 4}
WARM_STARTS = 5

PEER_TOKENIZER = "FacebookAI/xlm-roberta-base"
PEER_BATCH = 16
XLM_R_LARGE = {
    "vocab_size": 250_002,
    "hidden_size": 1024,
    "num_hidden_layers": 24,
    "num_attention_heads": 16,
    "intermediate_size": 4096,
    "max_position_embeddings": 514,
    "type_vocab_size": 1,
}

# ONNX Runtime has no setting for its instruction set: it asks the processor. Linux can make CPUID
# trap within one process, so this library answers in the processor's place. It hides AVX-VNNI too,
# which leaves the plain AVX2 of the slowest laptops in use.
CPUID_MASK = r"""
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define BIT(n) (1u << (n))

static long allow_cpuid(int allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed); }

static void answer(int number, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const unsigned char *code = (const unsigned char *)registers[REG_RIP];
    if (info->si_code != SI_KERNEL || code[0] != 0x0f || code[1] != 0xa2) {
        signal(number, SIG_DFL); /* A real fault, which recurs on return. */
        return;
    }
    unsigned leaf = registers[REG_RAX], subleaf = registers[REG_RCX], a, b, c, d;
    allow_cpuid(1);
    __cpuid_count(leaf, subleaf, a, b, c, d);
    allow_cpuid(0);
    if (leaf == 7 && subleaf == 0) { /* Every part of AVX-512, and AMX. */
        b &= ~(BIT(16) | BIT(17) | BIT(21) | BIT(26) | BIT(27) | BIT(28) | BIT(30) | BIT(31));
        c &= ~(BIT(1) | BIT(6) | BIT(11) | BIT(12) | BIT(14));
        d &= ~(BIT(2) | BIT(3) | BIT(8) | BIT(22) | BIT(23) | BIT(24) | BIT(25));
    } else if (leaf == 7 && subleaf == 1) { /* AVX-VNNI and its kin, bfloat16, AVX10. */
        a &= ~(BIT(4) | BIT(5) | BIT(21) | BIT(23));
        d &= ~(BIT(4) | BIT(5) | BIT(10) | BIT(19));
    }
    registers[REG_RAX] = a;
    registers[REG_RBX] = b;
    registers[REG_RCX] = c;
    registers[REG_RDX] = d;
    registers[REG_RIP] += 2;
}

__attribute__((constructor)) static void install(void) {
    struct sigaction action = {.sa_sigaction = answer, .sa_flags = SA_SIGINFO};
    if (sigaction(SIGSEGV, &action, NULL) || allow_cpuid(0)) {
        perror("cannot hide AVX-512, which needs cpuid_fault in /proc/cpuinfo");
        _exit(1);
    }
}
"""
# NumPy and OpenBLAS follow the mask. These are for what reads the processor before it is loaded
# (glibc), or may go by the processor's model instead of its features.
AVX2_SETTINGS = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX512F,-AVX512CD,-AVX512BW,-AVX512DQ,-AVX512VL",
}


def avx2_environment(folder: Path) -> dict[str, str]:
    """Compile the mask into a folder, and return the environment that holds a process to AVX2."""
    library = folder / "cpuid_mask.so"
    compiler = ["cc", "-O2", "-shared", "-fPIC", "-x", "c", "-", "-o", library]
    subprocess.run(compiler, input=CPUID_MASK, text=True, check=True)
    return {**os.environ, **AVX2_SETTINGS, "LD_PRELOAD": str(library)}


def mlqe_pairs(split: str) -> list[Pair]:
    by_pair = rows_by_pair("mlqe-da", split)
    return [(row["source"], row["target"]) for rows in by_pair.values() for row in rows]


def workload(dev: list[Pair], multiple: int, chance: random.Random) -> list[Pair]:
    """Fill up with training pairs, none repeated, so that no cache can help."""
    others = sorted(set(mlqe_pairs("train")) - set(dev))
    return dev + chance.sample(others, len(dev) * (multiple - 1))


def write_pairs(path: Path, pairs: list[Pair]) -> Path:
    rows = ({"source": source, "target": target} for source, target in pairs)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def peer_speed(pairs: list[Pair], sample_size: int, chance: random.Random) -> float:
    """Return XLM-R large's pairs a second over all the pairs, estimated from some batches."""
    import torch
    from transformers import AutoTokenizer, XLMRobertaConfig, XLMRobertaModel

    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(PEER_TOKENIZER)
    model = XLMRobertaModel(XLMRobertaConfig(**XLM_R_LARGE)).eval()
    lengths = np.array([len(tokenizer(*pair)["input_ids"]) for pair in pairs])
    # Sorting comes before sampling: a small sample, sorted, would hold unfairly much padding.
    batches = np.split(np.argsort(lengths), range(PEER_BATCH, len(pairs), PEER_BATCH))
    tokens = np.array([len(batch) * lengths[batch].max() for batch in batches])
    strata = min(len(batches), max(1, sample_size // PEER_BATCH))
    chosen = [chance.choice(part) for part in np.array_split(range(len(batches)), strata)]

    @torch.inference_mode()
    def forward(number: int) -> None:
        sources, targets = zip(*(pairs[row] for row in batches[number]), strict=True)
        model(**tokenizer(list(sources), list(targets), padding=True, return_tensors="pt"))

    forward(0)
    start = time.perf_counter()
    for number in chosen:
        forward(number)
    seconds = (time.perf_counter() - start) * tokens.sum() / tokens[chosen].sum()
    print(
        f"XLM-R large, {torch.backends.cpu.get_cpu_capability()}: {len(pairs) / seconds:.2f} pairs"
        f" a second, {lengths.mean():.0f} tokens a pair",
        end="\n\n",
        flush=True,
    )
    return len(pairs) / seconds


def measure(given: argparse.Namespace, folder: Path) -> None:
    chance = random.Random(given.seed)
    dev = mlqe_pairs("dev")
    if given.pairs:
        dev = chance.sample(dev, given.pairs)
    work = {model: workload(dev, DEV_MULTIPLES.get(model, 1), chance) for model in given.models}

    def command(model: str, pairs: list[Pair], threads: int) -> list[object]:
        path = write_pairs(folder / "pairs.jsonl", pairs)
        options = ["-m", model, "--threads", threads, "-o", folder / "scored.jsonl"]
        return [given.python, "-m", "refree", "score", path, *options]

    # Two cores come first, since `use_cores` can only narrow. The first run fills the caches.
    use_cores(2)
    for model in work:
        run(command(model, dev[::50], 2))
    on_two = {model: run(command(model, pairs, 2), given.repeats) for model, pairs in work.items()}
    use_cores(1)
    peer = peer_speed(dev, given.peer_pairs, chance)
    table = []
    for model, pairs in work.items():
        on_one = run(command(model, pairs, 1), given.repeats)
        starts = [run(command(model, dev[:1], 1)).seconds for _ in range(WARM_STARTS)]
        table.append(
            {
                "model": model,
                "pairs": len(pairs),
                "pairs/s, one core": len(pairs) / on_one.seconds,
                "times XLM-R large": len(pairs) / on_one.seconds / peer,
                "gain of two cores": on_one.seconds / on_two[model].seconds,
                "warm start, s": median(starts),
                "MB, one core": round(on_one.megabytes),
                "MB, two": round(on_two[model].megabytes),
            }
        )
    print(tabulate(table, "keys", floatfmt=".2f"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--models", nargs="+", default=["base", "lite"])
    parser.add_argument("--without-avx512", action="store_true", help="needs a C compiler")
    parser.add_argument("--python", default=sys.executable, help="the one that runs refree")
    parser.add_argument("--pairs", type=int, help="use only so many dev pairs, for a quick look")
    parser.add_argument("--peer-pairs", type=int, default=128)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if given.without_avx512:
            # Libraries choose their kernels as they load, so the mask needs a fresh process.
            options = [option for option in sys.argv[1:] if option != "--without-avx512"]
            again = [sys.executable, "-m", "benchmarks.pretrained", *options]
            sys.exit(subprocess.run(again, env=avx2_environment(Path(name))).returncode)
        measure(given, Path(name))


if __name__ == "__main__":
    main()
