"""The chart of the insert rate as a table grows."""

from pathlib import Path

import matplotlib.pyplot as plt
from harness import Table

plt.switch_backend("svg")
plt.rcParams.update({"svg.hashsalt": "ksid", "axes.spines.top": False, "axes.spines.right": False})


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
    plt.savefig(
        path, bbox_inches="tight", facecolor="white", metadata={"Date": None, "Creator": None}
    )
