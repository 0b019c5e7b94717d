"""Formats facts as phrases that complete the sentence "`%x` is …"."""

from functools import lru_cache

from ...domains.integers.fixed_width_range import FixedWidthRange
from ...domains.integers.strided_interval import StridedInterval

_MAX_CODE_LENGTH = 200
# A larger bound derives from the limit of a type, and is omitted.
_MAX_BOUND = 2**55


def format_number(value: int) -> str:
    """Format `value` in decimal, or as in `2^53 - 1` if it is near a large power of two."""
    magnitude = abs(value)
    if magnitude >= 2**24:
        for power in (magnitude.bit_length() - 1, magnitude.bit_length()):
            distance = magnitude - 2**power
            if abs(distance) <= 4096:
                distance *= 1 if value > 0 else -1
                suffix = f" {'+' if distance > 0 else '-'} {abs(distance)}" if distance else ""
                return f"{'-' * (value < 0)}2^{power}{suffix}"
    return str(value)


def format_code(text: str) -> str:
    """Return `text` as a one-line code span of at most `_MAX_CODE_LENGTH` characters."""
    text = " ".join(text.replace("`", "'").split())
    if len(text) > _MAX_CODE_LENGTH:
        text = f"{text[: _MAX_CODE_LENGTH // 2]}…{text[1 - _MAX_CODE_LENGTH // 2 :]}"
    return f"`{text}`"


def describe_congruence(fact: StridedInterval) -> str:
    if fact.remainder == 0:
        return f"a multiple of {fact.modulus}"
    if fact.modulus == 2:
        return "odd"
    shifted = f"{fact.remainder} more than a multiple of {fact.modulus}"
    return shifted if fact.divisor == 1 else f"a multiple of {fact.divisor} ({shifted})"


def describe_fact(fact: StridedInterval, limits: StridedInterval | None = None) -> str:
    """Describe `fact`, omitting the bounds that `limits` implies. Empty if it is unconstrained."""
    if fact.value is not None:
        return f"always {fact.value}"
    _, _, low, high = fact
    if limits is not None and limits.low is not None and limits.high is not None:
        low = None if low is None or low - fact.modulus < max(limits.low, -_MAX_BOUND) else low
        high = None if high is None or high + fact.modulus > min(limits.high, _MAX_BOUND) else high
    if low is not None and high is not None and high - low == fact.modulus:
        pair = f"{format_number(low)} or {format_number(high)}"
        return pair if fact.divisor == 1 else f"a multiple of {fact.divisor}: {pair}"
    parts = [describe_congruence(fact)] if fact.modulus > 1 else []
    if low is not None and high is not None:
        parts.append(f"from {format_number(low)} to {format_number(high)}")
    elif low is not None or high is not None:
        parts.append(
            f"at least {format_number(low)}"
            if low is not None
            else f"at most {format_number(high or 0)}"
        )
    return ", ".join(parts)


@lru_cache(1024)
def describe_range(value_range: FixedWidthRange, is_signed: bool = True) -> str:
    if value_range.width == 1 and value_range.signed.value is not None:
        return "always true" if value_range.signed.value else "always false"
    limits = FixedWidthRange.create_unknown(value_range.width).get_interval(is_signed)
    return (
        "" if value_range.width == 1 else describe_fact(value_range.get_interval(is_signed), limits)
    )


def summarize_range(value_range: FixedWidthRange, is_signed: bool = True) -> str:
    """Describe the constant of `value_range`, or else its divisor, or else its bounds."""
    fact = value_range.get_interval(is_signed)
    if fact.value is not None:
        return describe_range(value_range, is_signed).removeprefix("always ")
    if fact.divisor > 1:
        return f"a multiple of {fact.divisor}"
    return describe_range(value_range, is_signed)


def capitalize_first_letter(text: str) -> str:
    return text[:1].upper() + text[1:]


def lowercase_first_letter(text: str) -> str:
    return text[:1].lower() + text[1:]


def format_sentence(text: str) -> str:
    return f"{capitalize_first_letter(text)}."


def format_list(items: list[str], limit: int = 4) -> str:
    if len(items) > limit:
        items = [*items[: limit - 1], f"{len(items) - limit + 1} more"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))
