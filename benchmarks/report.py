"""Printing results as Markdown."""

from collections.abc import Iterable, Sequence


def table(title: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, each row as soon as it is known."""
    print(f"\n### {title}\n\n| {' | '.join(head)} |\n|{' --- |' * len(head)}", flush=True)
    for row in rows:
        print(
            f"| {' | '.join(f'{c:.2f}' if isinstance(c, float) else str(c) for c in row)} |",
            flush=True,
        )
