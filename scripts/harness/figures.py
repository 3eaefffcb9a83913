"""How the benchmarks print repeated measurements."""

from statistics import median, quantiles


def spread(values: list[float]) -> str:
    return f"{median(values):5.2f} ({min(values):.2f} to {max(values):.2f})"


def quartiles(values: list[float]) -> str:
    low, middle, high = quantiles(values, method="inclusive") if values[1:] else values * 3
    return f"{middle:5.2f} ({low:.2f} to {high:.2f})"


def ratios(values: list[float], others: list[float]) -> str:
    return spread([value / other for value, other in zip(values, others)])
