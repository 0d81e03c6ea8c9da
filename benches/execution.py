"""What `exec` costs on this machine: waiting instances on more workers, the time added to a task, and memory.

cargo build --release && python3 benches/execution.py
"""

import tempfile
from pathlib import Path

from measure import BINARY, Run, run


def executed(tasks: str, instances: int, workers: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "flow.toml"
        file.write_text(f"instances.grid.x = {list(range(instances))}\n{tasks}")
        done = run([BINARY, "exec", file, "--workers", workers, "--out", Path(folder) / "out", "--json"])
    assert done.result()["completed"] == instances
    return done


def chain(command: list[str], length: int) -> str:
    afters = [[f"t{number - 1}"] if number else [] for number in range(length)]
    return "".join(f"[[task]]\nid = 't{at}'\ncommand = {command}\nafter = {after}\n" for at, after in enumerate(afters))


def main() -> None:
    one, eight = (executed(chain(["sleep", "0.5"], 1), 64, workers).seconds for workers in (1, 8))
    print(f"64 waits of 0.5 s: {one:.1f} s on one worker and {eight:.2f} s on eight, {one / eight:.2f} times faster")

    bare = run(["sh", "-c", "for number in $(seq 1000); do /bin/true; done"]).seconds
    ours = executed(chain(["/bin/true"], 1000), 1, 1).seconds
    print(f"a chain of 1,000 empty tasks: {ours:.2f} ms each, which is {ours - bare:.2f} ms more than in a shell")

    for instances, length in ((10_000, 1), (1, 10_000)):
        many = executed(chain(["/bin/true"], length), instances, 2)
        print(f"{instances} instances of {length} tasks: {many.seconds:.1f} s and {many.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
