"""EURExpressII on the three task managers of `.ci/flink`, under four placements.

cargo build --release && .ci/flink start && python3 benches/flink.py
"""

import statistics

from measure import BINARY, PLATFORMS, ROOT, Command, run

ITEMS = 200
TURNS = 3
PLACEMENTS: dict[str, Command] = {
    "one node": ["--algorithm", "single"],
    "round robin": ["--algorithm", "round-robin"],
    "PDWA": ["--algorithm", "pdwa"],
    "ours": ["--max-latency", "1h", "--split", "none"],
}


def main() -> None:
    case: Command = [BINARY, "stream", ROOT / "datasets/eurexpress-ii.toml", "--platform", PLATFORMS / "flink3.toml"]
    deploy: Command = ["--deploy", "flink", "--cluster", "127.0.0.1:18081", "--items", ITEMS, "--scale", 0.1, "--json"]
    print("| work | placement | nodes | predicted | measured | speed-up | efficiency |")
    for work in ("burn", "wait"):
        alone = None
        for name, flags in PLACEMENTS.items():
            results = [run([*case, *flags, *deploy, "--work", work]).result() for _ in range(TURNS)]
            seconds = statistics.median(result["deployment"]["seconds"] for result in results)
            nodes = len({operator["node"] for operator in results[0]["placement"]})
            alone = alone or seconds
            times = f"{results[0]['deployment']['predicted_seconds']:.2f} s | {seconds:.2f} s"
            print(f"| {work} | {name} | {nodes} | {times} | {alone / seconds:.2f} | {alone / seconds / nodes:.2f} |")


if __name__ == "__main__":
    main()
