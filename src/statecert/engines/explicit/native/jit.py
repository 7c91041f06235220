"""LLVM's assembly language to machine code in this process. The kernels are compiled once, and kept on disk."""

import os
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib import import_module
from pathlib import Path

import llvmlite
import llvmlite.binding as llvm
from platformdirs import user_cache_path

from statecert.engines.explicit.native.kernel import KERNELS

CHECKS_INDICES = False  # for tests: a kernel raises IndexError where it would read or write outside a vector
_KERNELS = "statecert.engines.explicit.kernels"


@cache
def _processor() -> tuple[str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.check_jit_execution()
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def _machine(level: int) -> llvm.TargetMachine:
    name, features = _processor()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(name, features, level, jit=True)


def object_code(assembly: str, level: int) -> bytes:
    """`level` is that of the optimiser."""
    machine, module = _machine(level), llvm.parse_assembly(assembly)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    if level:
        tuning = llvm.create_pipeline_tuning_options(speed_level=level)
        tuning.loop_unrolling = tuning.loop_interleaving = False  # the loops are short
        tuning.inlining_threshold = 80  # more takes longer to compile, and runs no faster
        builder = llvm.create_pass_builder(machine, tuning)
        builder.getModulePassManager().run(module, builder)
    code: bytes = machine.emit_object(module)
    return code


class Library:
    """Loaded machine code. It can be called for as long as this object lives."""

    def __init__(self, code: bytes) -> None:
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine(0))
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()

    def address(self, symbol: str) -> int:
        found: int = self._engine.get_function_address(symbol)
        if not found:
            raise LookupError(symbol)
        return found


@cache
def library() -> Library:
    """That of all the kernels."""
    modules = sorted(Path(import_module(_KERNELS).__path__[0]).glob("*.py"))
    for each in modules:
        import_module(f"{_KERNELS}.{each.stem}".removesuffix(".__init__"))
    sources = [each.read_bytes() for each in (*modules, *sorted(Path(__file__).parent.glob("*.py")))]
    key = sha256(repr((sources, llvmlite.__version__, _processor(), CHECKS_INDICES)).encode())
    path = user_cache_path("statecert", appauthor=False) / f"kernels-{key.hexdigest()[:32]}.o"
    with suppress(OSError):
        stored = path.read_bytes()
        if stored[: key.digest_size] == sha256(stored[key.digest_size :]).digest():
            return Library(stored[key.digest_size :])
    from statecert.engines.explicit.native.translation import translated

    code = object_code(translated(KERNELS, CHECKS_INDICES), 2)
    with suppress(OSError):  # that only costs time
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_bytes(sha256(code).digest() + code)
        draft.replace(path)
    return Library(code)
