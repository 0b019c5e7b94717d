"""Random affine expressions and the ops without regions that use them."""

from .integers import emit_compare
from .writer import FACTORS, join_with_commas

AFFINE_ROLES = ("dim", "symbol")


def generate_expression(writer, names, divisors=(), depth=3):
    if depth == 0 or writer.draw_bool(0.15):
        return (
            writer.choice(names)
            if names and writer.draw_bool(0.85)
            else str(writer.randint(-9, 33))
        )
    lhs, rhs = (generate_expression(writer, names, divisors, depth - 1) for _ in range(2))
    factor = (
        writer.choice(divisors) if divisors and writer.draw_bool(0.5) else writer.choice(FACTORS)
    )
    return writer.choice(
        [
            f"({lhs} + {rhs})",
            f"({lhs} - {rhs})",
            f"({lhs} * {factor} + {rhs})",
            f"({lhs} * {writer.choice([factor, -writer.choice(FACTORS)])})",
            f"({lhs} floordiv {factor})",
            f"({lhs} ceildiv {factor})",
            f"({lhs} mod {factor})",
            f"(({lhs} floordiv {factor}) * {factor} + {writer.choice([lhs, rhs])} mod {factor})",
            f"(-{lhs} + {writer.randint(0, 40)})",
        ]
    )


def format_application(writer, body, dims, symbols=(), kind="map"):
    """Return a map or set applied to `dims` and `symbols`. `body` is its results or constraints."""
    names = f"({join_with_commas(f'd{k}' for k in range(len(dims)))})"
    operands = f"({join_with_commas(dims)})"
    if symbols:
        names += f"[{join_with_commas(f's{k}' for k in range(len(symbols)))}]"
        operands += f"[{join_with_commas(symbols)}]"
    arrow = "->" if kind == "map" else ":"
    return writer.format_attribute(f"affine_{kind}<{names} {arrow} ({body})>") + operands


def choose_inputs(writer, roles=None):
    """Return dim operands, symbol operands, and their identifiers in a map."""
    dims = [writer.pick_value("index", roles) for _ in range(writer.randint(1, 2))]
    dims += [writer.emit_constant("index")] * writer.draw_bool(0.15)
    symbols = [writer.pick_value("index", ["symbol"]) for _ in range(writer.randint(0, 1))]
    names = [f"d{k}" for k in range(len(dims))] + [f"s{k}" for k in range(len(symbols))]
    return dims, symbols, names


def emit_apply(writer):
    dims, symbols, names = choose_inputs(writer)
    divisors = []
    if writer.depth == 1 and writer.draw_bool(0.25):
        divisors = [f"s{len(symbols)}"]
        symbols.append(writer.emit_positive_value())
    body = generate_expression(writer, names, divisors, writer.randint(1, 3))
    role = "dim" if writer.depth > 1 and all(dim.role for dim in dims) else ""
    return writer.emit_value(
        "index", f"affine.apply {format_application(writer, body, dims, symbols)}", role
    )


def emit_min_max(writer):
    dims, symbols, names = choose_inputs(writer)
    body = join_with_commas(
        generate_expression(writer, names, (), writer.randint(0, 2))
        for _ in range(writer.randint(1, 3))
    )
    writer.emit_value(
        "index",
        f"affine.{writer.choice(['min', 'max'])} {format_application(writer, body, dims, symbols)}",
    )


def emit_delinearize(writer):
    """Emit an `affine.delinearize_index`, and linearize its results again."""
    basis = [
        writer.emit_positive_value() if writer.draw_bool(0.2) else writer.choice(FACTORS)
        for _ in range(writer.randint(2, 3))
    ]
    types = ["index"] * len(basis)
    basis_text = join_with_commas(basis[writer.draw_bool(0.5) :])
    operand = writer.pick_value("index")
    text = f"affine.delinearize_index {operand} into ({basis_text}) : {join_with_commas(types)}"
    parts = writer.emit_results(types, text)
    writer.scope += parts
    keyword = ""
    if writer.draw_bool(0.4):
        keyword, basis = "disjoint ", basis[1:]
    elif writer.draw_bool(0.5):
        writer.shuffle(parts)
    operands = f"[{join_with_commas(parts)}] by ({join_with_commas(basis)})"
    writer.emit_value("index", f"affine.linearize_index {keyword}{operands} : index")


def emit_lowered_division(writer):
    """Emit a division as `--lower-affine` does, occasionally with one operand changed."""

    def emit_perturbed_constant(number):
        return writer.emit_constant("index", number + writer.draw_bool(0.1))

    def emit_select(condition, *arms):
        arms = arms[::-1] if writer.draw_bool(0.1) else arms
        return writer.emit_value(
            "index", f"arith.select {condition}, {join_with_commas(arms)} : index"
        )

    value, divisor, kind = (
        writer.pick_value("index"),
        writer.emit_positive_value(),
        writer.choice(["mod", "floordiv", "ceildiv"]),
    )
    if kind == "mod":
        remainder = writer.emit_arith("remsi", value, divisor)
        emit_select(
            emit_compare(writer, "slt", remainder, emit_perturbed_constant(0)),
            writer.emit_arith("addi", remainder, divisor),
            remainder,
        )
    elif kind == "floordiv":
        condition = emit_compare(writer, "slt", value, emit_perturbed_constant(0))
        quotient = writer.emit_arith(
            "divsi",
            emit_select(
                condition, writer.emit_arith("subi", emit_perturbed_constant(-1), value), value
            ),
            divisor,
        )
        emit_select(
            condition, writer.emit_arith("subi", emit_perturbed_constant(-1), quotient), quotient
        )
    else:
        condition = emit_compare(writer, "sle", value, emit_perturbed_constant(0))
        dividend = emit_select(
            condition,
            writer.emit_arith("subi", emit_perturbed_constant(0), value),
            writer.emit_arith("subi", value, emit_perturbed_constant(1)),
        )
        quotient = writer.emit_arith("divsi", dividend, divisor)
        emit_select(
            condition,
            writer.emit_arith("subi", emit_perturbed_constant(0), quotient),
            writer.emit_arith("addi", quotient, emit_perturbed_constant(1)),
        )


def generate_constraints(writer):
    """Return the text of an integer set applied to operands, and those operands."""
    dims, symbols, names = choose_inputs(writer, AFFINE_ROLES)
    body = join_with_commas(
        f"{generate_expression(writer, names, (), writer.randint(0, 2))} "
        f"{writer.choice(['>=', '>=', '<=', '=='])} " + writer.choice(["0", "0", "7", *names])
        for _ in range(writer.randint(1, 2))
    )
    return format_application(writer, body, dims, symbols, "set"), dims + symbols
