"""Prints the page that names what each installed library has and kerf does not test."""

import argparse
import os
import re
import subprocess
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from op_table import listed, row

# NAME=KERNEL, where the kernel that tests one of a library's names is called otherwise.
ATEN_ALIASES = """
    _adaptive_avg_pool2d=adaptive_avg_pool2d _adaptive_avg_pool3d=adaptive_avg_pool3d
    _adaptive_avg_pool2d_backward=adaptive_avg_pool2d_backward _cdist_forward=cdist
    _embedding_bag=embedding_bag _log_softmax=log_softmax _native_batch_norm_legit=batch_norm
    _native_batch_norm_legit_no_training=batch_norm _pdist_forward=pdist _softmax=softmax
    _to_copy=cast addmm=gemm constant_pad_nd=pad convolution=conv2d permute=transpose
    convolution_backward=conv2d_backward_input embedding_dense_backward=embedding_backward
    grid_sampler_2d=grid_sample2d max=max_with_indices min=min_with_indices mm=matmul
    max_pool2d_with_indices_backward=max_pool2d_backward native_group_norm=group_norm
    native_group_norm_backward=group_norm_backward native_layer_norm=layer_norm
    native_layer_norm_backward=layer_norm_backward reflection_pad1d=pad reflection_pad2d=pad
    reflection_pad3d=pad replication_pad2d=pad replication_pad3d=pad
    full=fill full_like=fill scalar_tensor=fill clone=copy"""
GGML_ALIASES = """
    conv_2d=conv_2d_direct conv_2d_dw=conv_2d_dw_direct conv_3d=conv_3d_direct dup=cpy pad=pad_ext
    conv_transpose_2d=conv_transpose_2d_p0 repeat=repeat_4d rope=rope_ext rope_back=rope_ext_back
    soft_max_back=soft_max_ext_back upscale=interpolate"""
ONEDNN_ALIASES = """
    binary_max=binary_maximum binary_min=binary_minimum concat=concat_s8 convolution=convolution2d
    deconvolution=deconvolution2d eltwise_clip=eltwise_clamp eltwise_clip_v2=eltwise_hardtanh
    eltwise_linear=eltwise_neg eltwise_logistic=eltwise_sigmoid eltwise_swish=eltwise_silu
    gemm=sgemm pooling=max_pooling2d reduction_max=reduction_amax reduction_min=reduction_amin
    reduction_mul=reduction_prod reorder=reorder_f32_f32 resampling=resampling_linear
    shuffle=shuffle_s8"""
CBLAS_ALIASES = "cdotc=cdotc_sub cdotu=cdotu_sub zdotc=zdotc_sub zdotu=zdotu_sub"

ATEN_NO_VALUES = """
    _local_scalar_dense alias as_strided empty empty_strided expand resize_ select split_with_sizes
    squeeze sym_is_contiguous sym_numel sym_size sym_storage_offset sym_stride unsqueeze view"""
GGML_NO_VALUES = "custom map_custom1 map_custom2 map_custom3 permute reshape transpose view"


@dataclass
class Library:
    target: str
    what: str
    read: Callable[[], set[str]]  # the names that the library has
    affixes: str = "/.*"  # what a kernel's name has besides one of those
    aliases: str = ""
    no_values: str = ""  # views, allocations and the like


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def exported(file: str, pattern: str) -> set[str]:
    path = output_of("cc", f"-print-file-name={file}").strip()
    symbols = output_of("nm", "--dynamic", "--defined-only", path)
    return set(re.findall(rf" [TWi] (?:{pattern})(?:@.*)?$", symbols, re.M))


def enumerators(header: Path, name: str, prefix: str) -> set[str]:
    """Without the prefix, in lower case. The name of the enum stands before or after it."""
    text = re.sub(r"//.*", "", header.read_text())
    bodies = re.findall(rf"enum {name} \{{([^}}]*)\}}|enum \{{([^}}]*)\}} {name};", text)
    return {each.lower() for each in re.findall(rf"^\s*{prefix}(\w+)", "".join(bodies[0]), re.M)}


def core_aten() -> set[str]:
    chosen = Path(os.environ.get("KERF_PYTHON", "python3"))
    program = (
        "import torch\n"
        "for schema in torch._C._jit_get_all_schemas():\n"
        "    space, name = schema.name.split('::')\n"
        "    if space == 'aten':\n"
        "        op = getattr(getattr(torch.ops.aten, name), schema.overload_name or 'default')\n"
        "        if torch.Tag.core in op.tags:\n"
        "            print(name)"
    )
    return set(
        output_of(chosen / "bin/python" if chosen.is_dir() else chosen, "-c", program).split()
    )


def ggml_ops(prefix: Path) -> set[str]:
    kinds = {"ggml_op": "OP_", "ggml_unary_op": "UNARY_OP_", "ggml_glu_op": "GLU_OP_"}
    header = prefix / "include/ggml.h"
    found = set().union(*(enumerators(header, name, f"GGML_{k}") for name, k in kinds.items()))
    return found - {"none", "count", "unary", "glu"}


def onednn_primitives(prefix: Path) -> set[str]:
    header = prefix / "include/oneapi/dnnl/dnnl_types.h"
    kinds = enumerators(header, "dnnl_primitive_kind_t", "dnnl_")
    algorithms = enumerators(header, "dnnl_alg_kind_t", "dnnl_")
    families = "eltwise", "binary", "reduction"
    kinds -= {"undefined_primitive", "primitive_kind_max", *families}
    return kinds | {a for a in algorithms if a.startswith(families) and "use_dst" not in a}


def sleef_functions() -> set[str]:
    """Those of vectors have their width in their name, as in sind4."""
    names = exported("libsleef.so.3", r"Sleef_([a-z0-9]+(?:_u\d+)?)")
    return {name for name in names if not re.search(r"[fd](\d+|x)(_u\d+)?$", name)}


def libraries(ggml: Path, onednn: Path) -> list[Library]:
    dtypes = r"(_(b?f|[iuc])\d+\w*|_bool)+$"
    operators = partial(exported, "libXNNPACK.so.0", r"xnn_create_(\w+_n\w+)")
    blas = partial(exported, "libopenblas.so.0", r"cblas_(\w+)")
    primitives = partial(onednn_primitives, onednn)
    ops = partial(ggml_ops, ggml)
    return [
        Library("torch", "Core ATen ops", core_aten, dtypes, ATEN_ALIASES, ATEN_NO_VALUES),
        Library("ggml", "ops in `ggml.h`", ops, "/.*", GGML_ALIASES, GGML_NO_VALUES),
        Library("xnnpack", "exported operators", operators),
        Library("onednn3", "primitives and algorithms", primitives, "/.*", ONEDNN_ALIASES),
        Library("sleef", "scalar functions", sleef_functions, r"^Sleef_|\..*", "", "free malloc"),
        Library("openblas", "CBLAS functions", blas, "^cblas_", CBLAS_ALIASES, "xerbla"),
    ]


def untested(library: Library, names: set[str], kernels: list[str]) -> list[str]:
    offered = {re.sub(library.affixes, "", kernel) for kernel in kernels}
    aliases = dict(pair.split("=") for pair in library.aliases.split())
    return sorted(name for name in names if aliases.get(name, name) not in offered)


def page(kerf: str, chosen: list[Library]) -> str:
    targets = {target["name"]: target for target in listed(kerf, "targets")}
    rows, sections, absent = [], [], []
    for library in chosen:
        target = targets[library.target]
        try:
            names = library.read() - set(library.no_values.split()) if target["available"] else None
        except subprocess.CalledProcessError:  # as with PyTorch 1, which has no Core ATen set
            names = None
        if not names:
            absent.append(f"`{library.target}`")
            continue
        kernels = [kernel["name"] for kernel in listed(kerf, "kernels", "--target", library.target)]
        missing = untested(library, names, kernels)
        counts = len(names), len(names) - len(missing), len(missing)
        rows.append(
            row(f"[{library.target}](#{library.target})", target["version"], library.what, *counts)
        )
        text = textwrap.fill(", ".join(f"`{name}`" for name in missing) or "None", 100) + "."
        sections += ["", f"## {library.target}", "", text]
        if library.no_values:
            left_out = ", ".join(f"`{name}`" for name in library.no_values.split())
            sections += [
                "",
                textwrap.fill(f"Not counted, since they compute no values: {left_out}.", 100),
            ]
    lines = [
        "# What kerf lacks",
        "",
        "This page names what each library has, and kerf's target for it has no kernel for.",
        "`make missing-ops` writes it from the headers and symbols of the installed libraries.",
        *([f"These could not be read, and are left out: {', '.join(absent)}."] if absent else []),
        "",
        "One kernel is enough for a name to count as tested, so a dtype, overload or argument may",
        "still be missing. [Ops by target](ops-by-target.md) counts the dtypes.",
        "",
        row("target", "version", "counted", "names", "tested", "missing"),
        row("---", "---", "---", "--:", "--:", "--:"),
    ]
    return "\n".join(lines + rows + sections)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kerf", help="the program")
    parser.add_argument("ggml", type=Path, help="the folder with ggml's include/")
    parser.add_argument("onednn", type=Path, help="the same for oneDNN 3")
    options = parser.parse_args()
    print(page(options.kerf, libraries(options.ggml, options.onednn)))


if __name__ == "__main__":
    main()
