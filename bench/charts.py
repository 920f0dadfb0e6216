"""SVG charts of the results."""

from pathlib import Path

import matplotlib.pyplot as plt
from harness import Table

OURS, THEIRS = "#336791", "#b0b0b0"

plt.switch_backend("svg")
plt.rcParams.update({"svg.hashsalt": "ksid", "axes.spines.top": False, "axes.spines.right": False})


def save(path: Path) -> None:
    plt.savefig(
        path, bbox_inches="tight", facecolor="white", metadata={"Date": None, "Creator": None}
    )
    plt.close()


def generators(table: Table, path: Path) -> None:
    baseline, *others = table.rows
    rows = [baseline, *(row for row in others if "_generate" in str(row["Function"]))]

    plt.figure(figsize=(7.5, 4))
    bars = plt.barh(
        [row["Function"] for row in rows],
        [row["IDs per ms"] for row in rows],
        color=[THEIRS] + [OURS] * (len(rows) - 1),
    )
    notes = {baseline["Function"]: " (built in)", "snowflake_generate()": " (the format's cap)"}
    labels = [f"{row['Ratio']:.1f}×{notes.get(row['Function'], '')}" for row in rows]
    plt.bar_label(bars, labels, padding=3)
    plt.gca().invert_yaxis()
    plt.margins(x=0.1, y=0.02)
    plt.xlabel("IDs per millisecond, one connection, whole query")
    save(path)


def growth(table: Table, rows_each: int, path: Path) -> None:
    plt.figure(figsize=(7.5, 4))
    for name, rates in table.series.items():
        millions = [(i + 1) * rows_each / 1e6 for i in range(len(rates))]
        if "(" in name or " " in name:
            style = {"gen_random_uuid()": "-", "uuidv7()": "--"}.get(name, ":")
            plt.plot(millions, rates, style, color="black", linewidth=2, label=name)
        else:
            plt.plot(millions, rates, linewidth=1.2, label=name)
    plt.ylim(bottom=0)
    plt.xlabel("Rows in the table, millions")
    plt.ylabel("Rows inserted per millisecond")
    plt.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    save(path)
