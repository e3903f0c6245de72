"""Stands in for the autotuner's benchmark. Any config may win on some GPU, so each gets a turn."""

import contextlib
import hashlib
from typing import Any

from triton.compiler.errors import CompileTimeAssertionFailure

from kerf.triton_cpu import State
from kerf.triton_cpu.launch import Launch

NOTE_LENGTH = 100


def run_with(tuner: Any, config: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    settings = config.all_kwargs()
    named = tuner.nargs | kwargs | settings
    tuner.best_config = config
    if len(tuner.configs) > 1:
        tuner.pre_hook(named, reset_only=True)
    if config.pre_hook is not None:
        config.pre_hook(named)
    note = ", ".join(f"{name}={value}" for name, value in config.kwargs.items())
    Launch.note = note and f" ({note[:NOTE_LENGTH]})"
    try:
        return tuner.fn.run(*args, **kwargs, **settings)
    finally:
        Launch.note = ""


def run(tuner: Any, *args: Any, **kwargs: Any) -> Any:
    tuner.nargs = dict(zip(tuner.arg_names, args, strict=False))
    try:
        configs = list(tuner.prune_configs(kwargs) if len(tuner.configs) > 1 else tuner.configs)
        shapes = [tuple(x.shape) for x in (*args, *kwargs.values()) if hasattr(x, "shape")]
        by_shapes = int.from_bytes(hashlib.sha256(repr(shapes).encode()).digest())
        first = (by_shapes if State.config is None else State.config) % len(configs)
        *choices, last = configs[first:] + configs[:first]
        for config in choices:
            # As in the benchmark, a config that fails a static assertion drops out.
            with contextlib.suppress(CompileTimeAssertionFailure):
                return run_with(tuner, config, args, kwargs)
        return run_with(tuner, last, args, kwargs)
    finally:
        tuner.nargs = None
