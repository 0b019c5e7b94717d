"""Random ops without regions."""

from .writer import join_with_commas

PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]

# An operation in the arith, index and LLVM dialects, and its relative frequency.
BINARY = {
    ("addi", "add", "add"): 8,
    ("subi", "sub", "sub"): 5,
    ("muli", "mul", "mul"): 8,
    ("shli", "shl", "shl"): 2,
    ("shrsi", "shrs", "ashr"): 1,
    ("shrui", "shru", "lshr"): 1,
    ("divsi", "divs", "sdiv"): 2,
    ("divui", "divu", "udiv"): 2,
    ("floordivsi", "floordivs", None): 1,
    ("ceildivsi", "ceildivs", None): 1,
    ("ceildivui", "ceildivu", None): 1,
    ("remsi", "rems", "srem"): 2,
    ("remui", "remu", "urem"): 2,
    ("minsi", "mins", "intr.smin"): 2,
    ("maxsi", "maxs", "intr.smax"): 2,
    ("minui", "minu", "intr.umin"): 1,
    ("maxui", "maxu", "intr.umax"): 1,
    ("andi", "and", "and"): 2,
    ("ori", "or", "or"): 1,
    ("xori", "xor", "xor"): 1,
}
OVERFLOW = [" overflow<nsw>", " overflow<nsw>", " overflow<nuw>", " overflow<nsw, nuw>"]


def emit_binary(writer, lhs=None):
    lhs = lhs or writer.pick_value(writer.choice(writer.types))
    type = lhs.type
    arith, index, llvm = writer.choose_weighted(BINARY)
    rhs = _choose_rhs(writer, index, type)
    overflow = exact = ""
    if index in ("add", "sub", "mul", "shl") and writer.draw_bool(0.12):
        overflow = writer.choice(OVERFLOW)
    elif index in ("divs", "divu", "shrs", "shru") and writer.draw_bool(0.05):
        exact = " exact"
    if index in ("add", "sub", "mul", "mins", "maxs", "and") and writer.draw_bool(0.3):
        lhs, rhs = rhs, lhs
    if type == "index" and "index" in writer.dialects and writer.draw_bool(0.15):
        return writer.emit_value(type, f"index.{index} {lhs}, {rhs}")
    if type == "index" or not llvm or "llvm" not in writer.dialects or writer.draw_bool(0.7):
        return writer.emit_value(type, f"arith.{arith} {lhs}, {rhs}{overflow}{exact} : {type}")
    if llvm.startswith("intr"):
        return writer.emit_value(type, f"llvm.{llvm}({lhs}, {rhs}) : ({type}, {type}) -> {type}")
    keyword = " disjoint" if llvm == "or" and writer.draw_bool(0.2) else exact
    return writer.emit_value(type, f"llvm.{llvm}{keyword} {lhs}, {rhs}{overflow} : {type}")


def _choose_rhs(writer, name, type):
    """Return a right operand for which the op `name` is usually defined."""
    if name.startswith("sh"):
        amount = writer.emit_constant(
            type, writer.randrange(min(writer.get_width(type), writer.choice([4, 6, 64])))
        )
        return (
            amount
            if writer.draw_bool(0.7)
            else writer.emit_arith("minui", writer.pick_value(type), amount)
        )
    if "div" in name or "rem" in name:
        if writer.draw_bool(0.8):
            return writer.emit_positive_value(type)
        return (
            writer.emit_constant(type, writer.draw_number(type) or -3)
            if writer.draw_bool(0.7)
            else writer.pick_value(type)
        )
    return writer.pick_operand(type)


def emit_related_pair(writer):
    """Emit an op on a value and one derived from it, whose fact needs a relation."""
    value = derived = writer.pick_value(writer.choice(writer.types))
    if writer.draw_bool(0.4):
        divisor = writer.emit_positive_value(value.type)
        name = writer.choice(["divsi", "divui", "floordivsi", "ceildivsi", "remsi", "remui"])
        derived = writer.emit_arith(name, value, divisor)
        if "div" in name:
            derived = writer.emit_arith("muli", derived, divisor)
    for _ in range(writer.randint(derived is value, 2)):
        derived = emit_binary(writer, derived)
    writer.emit_arith(
        writer.choice(["subi", "subi", "minsi", "maxui"]), *writer.sample([value, derived], 2)
    )


def emit_unary(writer):
    operand = writer.pick_value(writer.choice(writer.types))
    name = writer.choice(["absi", "ctpop", "ctlz", "cttz"])
    if operand.type != "index":
        writer.emit_value(operand.type, f"math.{name} {operand} : {operand.type}")


def emit_extended(writer):
    type = writer.choice([type for type in writer.types if type != "index"] or ["i8"])
    name = writer.choice(["addui", "mulsi", "mului"])
    low, high = writer.create_value(type), writer.create_value("i1" if name == "addui" else type)
    types = f"{type}, i1" if name == "addui" else type
    lhs, rhs = writer.pick_value(type), writer.pick_operand(type)
    writer.write_line(f"{low}, {high} = arith.{name}_extended {lhs}, {rhs} : {types}")
    writer.scope += [low, high]


def emit_cast(writer):
    source, target = writer.choice([*writer.types, "i1"]), writer.choice(writer.types)
    if source == target:
        return
    operand, flags = writer.pick_value(source), ""
    uses_llvm = "llvm" in writer.dialects and writer.draw_bool(0.3)
    if "index" in (source, target):
        name = writer.choice(["arith.index_cast", "arith.index_castui"])
        if "index" in writer.dialects and writer.draw_bool(0.3):
            name = writer.choice(["index.casts", "index.castu"])
    elif writer.get_width(source) > writer.get_width(target):
        name = "llvm.trunc" if uses_llvm else "arith.trunci"
        flags = writer.choice(OVERFLOW) if writer.draw_bool(0.15) else ""
    elif uses_llvm:
        name = writer.choice(["llvm.sext", "llvm.zext", "llvm.zext", "llvm.zext nneg"])
    else:
        name = writer.choice(["arith.extsi", "arith.extui"])
    writer.emit_value(target, f"{name} {operand}{flags} : {source} to {target}")


def emit_compare(writer, predicate, lhs, rhs):
    if lhs.type == "index" and "index" in writer.dialects and writer.draw_bool(0.15):
        return writer.emit_value("i1", f"index.cmp {predicate}({lhs}, {rhs})")
    if lhs.type != "index" and "llvm" in writer.dialects and writer.draw_bool(0.2):
        return writer.emit_value("i1", f'llvm.icmp "{predicate}" {lhs}, {rhs} : {lhs.type}')
    return writer.emit_value("i1", f"arith.cmpi {predicate}, {lhs}, {rhs} : {lhs.type}")


def emit_condition(writer):
    """Emit an `i1` condition. Return it and the values that it constrains."""
    if writer.draw_bool(0.2):
        lhs, lhs_values = emit_condition(writer)
        rhs, rhs_values = (
            emit_condition(writer) if writer.draw_bool(0.7) else (writer.emit_constant("i1", 1), [])
        )
        return writer.emit_arith(
            writer.choice(["andi", "ori", "xori"]), lhs, rhs
        ), lhs_values + rhs_values
    if writer.draw_bool(0.05):
        return writer.pick_value("i1"), []
    value = writer.pick_value(writer.choice(writer.types))
    if writer.draw_bool(0.3):
        name = writer.choice(["remui", "remsi", "andi", "addi", "subi", "muli", "divsi"])
        operands = [value, writer.emit_factor(value.type)]
        derived = writer.emit_arith(
            name,
            *operands[:: -1 if name in ("andi", "addi", "subi") and writer.draw_bool(0.3) else 1],
        )
        predicate = writer.choice(["eq", "eq", "ne", writer.choice(PREDICATES)])
        return emit_compare(
            writer, predicate, derived, writer.emit_constant(value.type, writer.randint(-1, 2))
        ), [value]
    operands = writer.sample([value, writer.pick_operand(value.type)], 2)
    return emit_compare(writer, writer.choice(PREDICATES), *operands), operands


def emit_select(writer):
    condition, tested_values = emit_condition(writer)
    type = tested_values[0].type if tested_values else writer.choice(writer.types)
    arms = writer.sample(
        [*(value for value in tested_values if value.type == type), writer.pick_operand(type)] * 2,
        2,
    )
    writer.emit_value(type, f"arith.select {condition}, {join_with_commas(arms)} : {type}")


def emit_assertion(writer):
    condition, tested_values = emit_condition(writer)
    if "llvm" in writer.dialects and writer.draw_bool(0.5):
        writer.write_line(f"llvm.intr.assume {condition} : i1")
    else:
        writer.write_line(f'cf.assert {condition}, "broken"')
    writer.scope += tested_values


def emit_align_or_assume(writer):
    """Emit a `util.align`, or a `util.assume.int` that is rarely violated."""
    if "util" not in writer.dialects:
        return
    value = writer.pick_value(writer.choice(writer.types))
    if writer.draw_bool(0.5):
        alignment = writer.emit_constant(value.type, writer.choice([1, 2, 4]))
        if writer.get_width(value.type) > 4 and writer.draw_bool(0.5):
            power = writer.emit_arith(
                "minui", writer.pick_value(value.type), writer.emit_constant(value.type, 3)
            )
            alignment = writer.emit_arith("shli", alignment, power)
        writer.emit_value(value.type, f"util.align {value}, {alignment} : {value.type}")
        return
    divisor = writer.choice([2, 3, 4, 6])
    product = writer.emit_arith("muli", value, writer.emit_constant(value.type, divisor))
    second_row = writer.choice(["<umin = 0, umax = 0>", "<udiv = 2>", "<umin = 9>"])
    rows = f"[<udiv = {divisor}>, {second_row}]"
    writer.emit_value(value.type, f"util.assume.int {product}{rows} : {value.type}")


def emit_vector_ops(writer):
    element = writer.choice(writer.types)
    type = f"vector<4x{element}>"

    def emit_source():
        numbers = [writer.draw_number(element) for _ in range(4)]
        options = [
            f"arith.constant dense<{writer.choice([numbers, numbers[0]])}> : {type}",
            f"vector.broadcast {writer.pick_value(element)} : {element} to {type}",
            "vector.from_elements "
            f"{join_with_commas(writer.pick_value(element) for _ in range(4))} : {type}",
        ]
        return writer.emit_value(
            type, writer.choice(options + [f"vector.step : {type}"] * (element == "index"))
        )

    value = emit_source()
    for name in writer.sample(["addi", "muli", "subi", "minsi", "andi"], 2):
        value = writer.emit_arith(name, value, writer.choice([value, emit_source()]))
    if writer.draw_bool(0.3):
        value = writer.emit_value(
            type, f"vector.insert {writer.pick_value(element)}, {value}[1] : {element} into {type}"
        )
    # Two lanes of one vector are different numbers, though one fact covers both.
    lanes = [
        writer.emit_value(element, f"vector.extract {value}[{lane}] : {element} from {type}")
        for lane in writer.sample(range(4), 2)
    ]
    writer.emit_arith("subi", *lanes)


def emit_dim(writer):
    if "tensor" not in writer.dialects:
        return
    size = writer.emit_arith("maxsi", writer.pick_value("index"), writer.emit_constant("index", 0))
    type = "tensor<?x8xf32>"
    tensor = writer.emit_value(type, f"tensor.empty({size}) : {type}")
    if writer.draw_bool(0.5):
        part = writer.emit_arith("minsi", size, writer.emit_positive_value())
        text = f"tensor.extract_slice {tensor}[0, 0] [{part}, 4] [1, 1] : {type} to tensor<?x4xf32>"
        tensor = writer.emit_value("tensor<?x4xf32>", text)
    axis = writer.choice(
        [
            writer.emit_constant("index", 0),
            writer.emit_arith("andi", size, writer.emit_constant("index", 1)),
        ]
    )
    writer.emit_value("index", f"tensor.dim {tensor}, {axis} : {tensor.type}")


def emit_print(writer):
    value = writer.pick_value(writer.choice(writer.types))
    writer.write_line(f"vector.print {value} : {value.type}")
