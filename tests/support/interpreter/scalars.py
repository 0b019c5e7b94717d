"""The integer ops of the arith, index, math and LLVM dialects, on concrete numbers."""

import operator

SYNONYMS = {
    "add": "addi",
    "sub": "subi",
    "mul": "muli",
    "shl": "shli",
    "shrs": "shrsi ashr",
    "shru": "shrui lshr",
    "divs": "divsi sdiv",
    "divu": "divui udiv",
    "floordivs": "floordivsi",
    "ceildivs": "ceildivsi",
    "ceildivu": "ceildivui",
    "rems": "remsi srem",
    "remu": "remui urem",
    "mins": "minsi smin",
    "maxs": "maxsi smax",
    "minu": "minui umin",
    "maxu": "maxui umax",
    "and": "andi",
    "or": "ori",
    "xor": "xori",
    "cmp": "cmpi icmp",
    "casts": "extsi sext index_cast trunci trunc",
    "castu": "extui zext index_castui",
}
CANONICAL = {synonym: name for name, synonyms in SYNONYMS.items() for synonym in synonyms.split()}

OVERFLOWING_OPS = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "shl": operator.lshift,
}
DIVISION_OPS = {
    "div": lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1),
    "floordiv": operator.floordiv,
    "ceildiv": lambda a, b: -(-a // b),
    "rem": lambda a, b: abs(a) % abs(b) * (1 if a >= 0 else -1),
}
BITWISE = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}
UNARY = {
    "absi": lambda a, width: abs(a),
    "ctpop": lambda a, width: f"{to_unsigned(a, width):b}".count("1"),
    "ctlz": lambda a, width: width - len(f"{to_unsigned(a, width):b}".lstrip("0")),
    "cttz": lambda a, width: width - len(f"{to_unsigned(a, width):0{width}b}".rstrip("0")),
    "freeze": lambda a, width: a,
}


class UndefinedBehaviorError(Exception):
    """Undefined behaviour, poison or a violated assumption."""


def require_defined(condition):
    if not condition:
        raise UndefinedBehaviorError


def to_unsigned(value, width):
    return value % (1 << width)


def to_signed(value, width):
    half = 1 << (width - 1)
    return (value + half) % (1 << width) - half


def get_canonical_name(op):
    """Return the dialect-independent name of `op`."""
    name = op.rsplit(".", 1)[-1]
    return CANONICAL.get(name, name)


def evaluate_binary(name, words, width, a, b):
    """Return the result before wrapping. `words` holds the op's flags and predicate."""
    ua, ub = to_unsigned(a, width), to_unsigned(b, width)
    if name.startswith("sh"):
        require_defined(ub < width)
        b = ub
    if name in OVERFLOWING_OPS:
        return _apply_overflow_flags(
            OVERFLOWING_OPS[name](a, b), OVERFLOWING_OPS[name](ua, ub), words, width
        )
    if name in BITWISE:
        require_defined("disjoint" not in words or not a & b)
        return BITWISE[name](a, b)
    if name == "align":
        require_defined(b > 0 and b & (b - 1) == 0)
        return (a + b - 1) & -b
    if name == "cmp":
        predicate = words[0]
        return getattr(operator, predicate[-2:])(*((ua, ub) if predicate[0] == "u" else (a, b)))
    if name.endswith("u"):
        a, b = ua, ub
    if name.startswith("shr"):
        require_defined("exact" not in words or a % (1 << ub) == 0)
        return a >> ub
    if name[:-1] in DIVISION_OPS:
        require_defined(b != 0 and (a, b) != (-(1 << (width - 1)), -1))
        require_defined("exact" not in words or a % b == 0)
        return DIVISION_OPS[name[:-1]](a, b)
    return {"min": min, "max": max}[name[:-1]](a, b)


def evaluate_extended(name, width, a, b):
    """Return both results of `addui_extended`, `mulsi_extended` or `mului_extended`."""
    if "ui" in name:
        a, b = to_unsigned(a, width), to_unsigned(b, width)
    if name.startswith("add"):
        return [to_signed(a + b, width), -(a + b >> width)]
    return [to_signed(a * b, width), to_signed(a * b >> width, width)]


def evaluate_cast(name, words, source, target, a):
    require_defined("nneg" not in words or a >= 0)
    _apply_overflow_flags(a, to_unsigned(a, source), words, target)
    return a if name == "casts" else to_unsigned(a, source)


def _apply_overflow_flags(as_signed, as_unsigned, words, width):
    require_defined("nsw" not in words or as_signed == to_signed(as_signed, width))
    require_defined("nuw" not in words or as_unsigned == to_unsigned(as_unsigned, width))
    return as_signed
