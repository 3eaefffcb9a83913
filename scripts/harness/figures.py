"""How the benchmarks print repeated measurements."""

from statistics import median


def spread(values: list[float]) -> str:
    return f"{median(values):5.2f} ({min(values):.2f} to {max(values):.2f})"


def ratios(values: list[float], others: list[float]) -> str:
    return spread([value / other for value, other in zip(values, others)])
