"""Whether an unchanged fault stays quiet: accepts what a first night finds, and counts the findings
that later nights add under other seeds and engines, each with a build that looks new."""

import re
import shutil
import subprocess
from pathlib import Path

from pairs import parser_for, read_pairs, scratch
from tools import KERF, query

ENGINES = ["sweep", "libfuzzer", "afl"]
LIBRARIES = {
    "blis": "libblis.so.4",
    "openblas": "libopenblas.so.0",
    "sleef": "libsleef.so.3",
    "xnnpack": "libXNNPACK.so.0",
    "onednn": "libdnnl.so.2",
}
ADDED = """SELECT *, (kernel, kind) IN (SELECT kernel, kind FROM findings WHERE accepted) AS alike
    FROM findings WHERE NOT accepted"""


def play(name: str, original: Path, prefix: str, flags: list[str], nights: int) -> tuple[int, int]:
    """The findings of the first night, and the later ones of a kernel and kind that had one."""
    first = added = 0
    with scratch() as (folder, env):
        copy = Path(shutil.copy(original, folder))
        for night in range(nights + 1):
            with copy.open("ab") as file:
                file.write(b"\0")
            engine = ENGINES[night % len(ENGINES)]
            fuzz = ["nightly", f"--target={prefix}{copy}", f"--seed={night}", f"--engine={engine}"]
            subprocess.run([KERF, *fuzz, *flags], cwd=folder, env=env, capture_output=True)
            rows = query(folder / "kerf-out", ADDED)
            first += len(rows) * (night == 0)
            for row in filter(lambda row: row["alike"], rows):
                added += 1
                print(f"  night {night} of {name}:", row["kernel"], row["summary"], row["needs"])
            accept = ["accept", "--all", "--because", "known"]
            subprocess.run([KERF, *accept], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return first, added


def installed(library: str) -> Path:
    command = ["clang", f"-print-file-name={library}"]
    return Path(subprocess.check_output(command, text=True).strip())


def main() -> None:
    parser = parser_for(__doc__, seeds=3)
    parser.add_argument("--library-time", default="60", help="of one night; 0 leaves them out")
    options = parser.parse_args()
    zoo = [
        play(pair.name, Path(f"{pair.stem('asan')}.so"), "", ["--time=3"], options.seeds)
        for pair in read_pairs(options.match)
        if pair.lane == "asan" and not pair.huge
    ]
    found = [added for first, added in zoo if first]
    print(
        f"zoo: {len(found)} faults, {sum(found)} added in {options.seeds} nights each", flush=True
    )
    for name, library in LIBRARIES.items():
        if options.library_time != "0" and re.search(options.match, name):
            flags = [f"--time={options.library_time}"]
            first, added = play(name, installed(library), f"{name}:", flags, options.seeds)
            print(f"{name}: {first} findings, {added} added in {options.seeds} nights", flush=True)


if __name__ == "__main__":
    main()
