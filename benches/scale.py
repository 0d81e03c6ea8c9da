"""HEFT and the memetic search on 10,000 and 100,000 tasks and 64 machines.

cargo build --release && python3 benches/scale.py
"""

import tempfile

from measure import BINARY, Command, generated, in_turns, run

LIMITS = (1, 3, 10)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("montage", "random"):
            commands: list[Command] = [
                [BINARY, "schedule", generated(folder, kind, tasks), "--machines", 64, "--threads", 2, "--json"]
                for tasks in (10_000, 100_000)
            ]
            small, large = (timed.seconds for timed in in_turns([[*c, "--algorithm", "heft"] for c in commands], 5))
            print(f"{kind}, HEFT: {small * 1e3:.0f} ms and {large * 1e3:.0f} ms, {large / small:.1f} times as long")
            for tasks, command, limit in [
                ("10,000", commands[0], 10),
                *(("100,000", commands[1], own) for own in LIMITS),
            ]:
                timed = run([*command, "--time-limit", f"{limit}s"])
                result = timed.result()
                saved, room = (result["heft_makespan"] - result[key] for key in ("makespan", "lower_bound"))
                print(f"  memetic on {tasks} for {limit} s: {timed.seconds:.2f} s, {timed.megabytes:.0f} MB, ", end="")
                print(
                    f"{saved / result['heft_makespan']:.2%} below HEFT, {result['gap_percent']:.2f}% above the bound, ",
                    end="",
                )
                print(f"{saved / max(room, 1e-9):.0%} of the gap closed")
                del timed, result


if __name__ == "__main__":
    main()
