"""Random blocks of ops, with the loops, conditions and branches that nest them."""

from . import affine, integers
from .affine import AFFINE_ROLES, format_application
from .writer import FACTORS, format_with_types, join_with_commas

MAX_DEPTH = 4


def emit_block(writer, size=None):
    choices = (
        REGIONLESS_EMITTERS if writer.depth >= MAX_DEPTH else REGIONLESS_EMITTERS | REGION_EMITTERS
    )
    for _ in range(size or writer.randint(1, 3)):
        writer.choose_weighted(choices)(writer)
    integers.emit_print(writer)


def format_result_types(types):
    return f" -> ({join_with_commas(types)})" if types else ""


def choose_types(writer):
    return writer.choices(writer.types, k=writer.choice([0, 1, 1, 2]))


def emit_branch(writer, types, terminator, tested_values=(), end="}"):
    with writer.enter_region(*tested_values, end=end):
        emit_block(writer)
        writer.write_line(
            f"{terminator} {format_with_types([writer.pick_value(type) for type in types])}"
        )


def emit_if(writer):
    types = choose_types(writer)
    dialect = writer.choice(["scf", "scf", "affine"])
    condition, tested_values = (
        integers.emit_condition(writer) if dialect == "scf" else affine.generate_constraints(writer)
    )
    results = writer.emit_results(types, f"{dialect}.if {condition}{format_result_types(types)} {{")
    if types or writer.draw_bool(0.5):
        emit_branch(writer, types, f"{dialect}.yield", tested_values, end="} else {")
    emit_branch(writer, types, f"{dialect}.yield", tested_values)
    writer.scope += results


def emit_index_switch(writer):
    types, flag = choose_types(writer), writer.emit_small_value()
    results = writer.emit_results(
        types, f"scf.index_switch {flag}{f' -> {join_with_commas(types)}' * bool(types)}"
    )
    for case in [*(f"case {n}" for n in writer.sample(range(4), writer.randint(1, 2))), "default"]:
        writer.write_line(f"{case} {{")
        emit_branch(writer, types, "scf.yield", [flag])
    writer.scope += results


def emit_next_values(writer, carried):
    """Emit the next values of `carried`: usually incremented, occasionally swapped or reset."""

    def emit_next_value(value):
        if writer.draw_bool(0.15):
            condition, stepped = integers.emit_condition(writer)[0], emit_next_value(value)
            if writer.draw_bool(0.5):
                condition = integers.emit_compare(
                    writer, writer.choice(["eq", "sge"]), stepped, writer.emit_factor(value.type)
                )
                value = writer.emit_constant(value.type, 0)
            return writer.emit_value(
                value.type, f"arith.select {condition}, {value}, {stepped} : {value.type}"
            )
        if value.type == "index" and writer.draw_bool(0.15):
            body = writer.choice(["d0 + 12", "d0 - d1", "d0 + d1 mod 4", "d0 * 2 + 1", "d1 - d0"])
            application = format_application(writer, body, [value, writer.pick_value("index")])
            return writer.emit_value("index", f"affine.apply {application}")
        if writer.depth < MAX_DEPTH and writer.draw_bool(0.1):
            return emit_scf_for(writer, [value])[0]
        if writer.draw_bool(0.6):
            return writer.emit_arith(
                writer.choice(["addi", "addi", "subi"]), value, writer.pick_operand(value.type)
            )
        return (
            integers.emit_binary(writer, value)
            if writer.draw_bool(0.6)
            else writer.pick_value(value.type)
        )

    return [emit_next_value(value) for value in carried]


def emit_counted_loop(
    writer, header, variable, tested_values=(), suffix="", emit_prologue=None, inits=None
):
    inits = inits or [writer.pick_operand(type) for type in choose_types(writer)]
    types = [init.type for init in inits]
    carried = [writer.create_value(type)._replace(role="") for type in types]
    pairs = join_with_commas(
        f"{value} = {init}" for value, init in zip(carried, inits, strict=True)
    )
    iter_args = f" iter_args({pairs}){format_result_types(types)}" if types else ""
    results = writer.emit_results(types, f"{header}{iter_args}{suffix} {{")
    with writer.enter_region(*tested_values, *carried, variable):
        if emit_prologue:
            emit_prologue()
        emit_block(writer)
        writer.write_line(
            f"{header.split('.')[0]}.yield {format_with_types(emit_next_values(writer, carried))}"
        )
    writer.scope += results
    return results


def emit_scf_bounds(writer, type="index"):
    lower = writer.choice(
        [writer.emit_constant(type, 0), writer.emit_small_value(type), writer.pick_operand(type)]
    )
    upper = (
        writer.emit_small_value(type)
        if writer.draw_bool(0.3)
        else writer.emit_arith("addi", lower, writer.emit_small_value(type))
    )
    return (
        lower,
        upper,
        writer.emit_positive_value(type)
        if writer.draw_bool(0.6)
        else writer.emit_constant(type, writer.randint(1, 3)),
    )


def emit_scf_for(writer, inits=None):
    type = writer.choice(writer.types)
    variable, (lower, upper, step) = (
        writer.create_value(type)._replace(role=""),
        emit_scf_bounds(writer, type),
    )
    header = (
        f"scf.for {'unsigned ' * writer.draw_bool(0.15)}{variable} = {lower} to {upper} step {step}"
    )
    suffix = f" : {type}" * (type != "index")
    return emit_counted_loop(writer, header, variable, [lower, upper], suffix, inits=inits)


def emit_affine_for(writer):
    variable, start = writer.create_value("index", "dim"), writer.pick_value("index", AFFINE_ROLES)
    lowers = writer.sample(["d0", "(d0 floordiv 4) * 4", "d0 - 3", "0"], writer.randint(1, 2))
    uppers = [
        f"d0 + {writer.randint(0, 12)}",
        *writer.sample(["d0 * 2", "24", "d0 ceildiv 2"], writer.randint(0, 1)),
    ]
    lower = "max " * (len(lowers) > 1) + format_application(
        writer, join_with_commas(lowers), [start]
    )
    upper = "min " * (len(uppers) > 1) + format_application(
        writer, join_with_commas(uppers), [start]
    )
    if writer.draw_bool(0.4):
        lower, upper = writer.randint(-4, 4), writer.randint(0, 16)
    step = writer.choice(["", f" step {writer.choice(FACTORS)}"])
    emit_counted_loop(
        writer, f"affine.for {variable} = {lower} to {upper}{step}", variable, [start]
    )


def emit_parallel_loop(writer):
    op = writer.choice(["scf.forall", "scf.parallel", "affine.parallel"])
    count = writer.randint(1, 2)
    variables = [writer.create_value("index")._replace(role="") for _ in range(count)]
    bounds = [emit_scf_bounds(writer) for _ in variables]
    if op == "affine.parallel":
        start = writer.pick_value("index", AFFINE_ROLES)
        options = [(f"max({start}, 0)", f"min({start} + 9, 40)", 3), (-2, 5, 2), (start, 6, 4)]
        bounds = writer.sample(options, count)
    elif op == "scf.forall" and writer.draw_bool(0.5):
        bounds[0] = (
            writer.randint(-3, 3),
            writer.choice([writer.emit_small_value(), 9]),
            writer.choice(FACTORS),
        )
    lowers, uppers, steps = map(join_with_commas, zip(*bounds, strict=True))
    space = f"= ({lowers}) to ({uppers}) step ({steps})"
    if op == "scf.forall" and writer.draw_bool(0.3):
        extents = [writer.choice([3, writer.emit_positive_value()]) for _ in variables]
        space = f"in ({join_with_commas(extents)})"
    writer.write_line(f"{op} ({join_with_commas(variables)}) {space} {{")
    with writer.enter_region(*variables):
        emit_block(writer)


def emit_tiled_loop(writer, extent=None):
    """Emit a loop that computes each tile size. Its tiles are all full, or nearly so."""
    tile = writer.choice(FACTORS[1:])
    if extent is None:
        unit = writer.choice([tile, tile, tile * 2, tile // 2, tile + 1])
        extent = writer.emit_arith(
            "muli", writer.emit_small_value(), writer.emit_constant("index", unit)
        )
    variable, start = (
        writer.create_value("index")._replace(role=""),
        writer.choice([0, 0, 0, tile, 1]),
    )
    lower, upper, step = (
        writer.emit_constant("index", start),
        extent,
        writer.emit_constant("index", tile),
    )
    offset = "d0"
    if writer.draw_bool(0.3):
        upper = writer.emit_value(
            "index", f"affine.apply {format_application(writer, f'd0 ceildiv {tile}', [extent])}"
        )
        step, offset = writer.emit_constant("index", 1), f"d0 * {tile}"
    elif writer.draw_bool(0.3):
        lower, step = (
            writer.emit_arith("muli", writer.emit_small_value(), step),
            writer.emit_arith("muli", writer.emit_positive_value(), step),
        )

    def emit_tile_size():
        if offset == "d0" and writer.draw_bool(0.3):
            remaining = writer.emit_arith("subi", extent, variable)
            value = writer.emit_arith(
                writer.choice(["minsi", "minui"]), remaining, writer.emit_constant("index", tile)
            )
        else:
            body = join_with_commas(
                writer.sample([f"d1 - {offset}", tile + writer.choice([0, 0, 0, 0, 1, -1])], 2)
            )
            value = writer.emit_value(
                "index", f"affine.min {format_application(writer, body, [variable, extent])}"
            )
        writer.write_line(f"vector.print {value} : index")
        if writer.depth < MAX_DEPTH and writer.draw_bool(0.3):
            emit_tiled_loop(writer, value)

    header = f"scf.for {variable} = {lower} to {upper} step {step}"
    emit_counted_loop(writer, header, variable, [extent], emit_prologue=emit_tile_size)


def emit_scf_while(writer):
    types = [writer.choice(writer.types), *choose_types(writer)]
    start, limit, step = emit_scf_bounds(writer, types[0])
    change, predicates = "addi", ["slt", "slt", "sle", "ult", "ne"]
    if writer.draw_bool(0.3):
        start, limit, change, predicates = limit, start, "subi", ["sgt", "sge", "ugt"]
    before, after = (
        [writer.create_value(type)._replace(role="") for type in types] for _ in range(2)
    )
    inits = [start, *(writer.pick_operand(type) for type in types[1:])]
    pairs = join_with_commas(f"{name} = {init}" for name, init in zip(before, inits, strict=True))
    results = writer.emit_results(
        types, f"scf.while ({pairs}) : ({join_with_commas(types)}){format_result_types(types)} {{"
    )
    with writer.enter_region(*before, end="} do {"):
        condition = integers.emit_compare(writer, writer.choice(predicates), before[0], limit)
        passed = [
            before[0],
            *(emit_next_values(writer, before[1:]) if writer.draw_bool(0.3) else before[1:]),
        ]
        writer.write_line(f"scf.condition({condition}) {format_with_types(passed)}")
    writer.write_line(f"^body({format_parameters(after)}):")
    with writer.enter_region(limit, *after):
        emit_block(writer)
        yielded = [writer.emit_arith(change, after[0], step), *emit_next_values(writer, after[1:])]
        writer.write_line(f"scf.yield {format_with_types(yielded)}")
    writer.scope += results


def format_parameters(values):
    return join_with_commas(f"{value}: {value.type}" for value in values)


def emit_cfg(writer):
    """Emit blocks with random branches. A counter in their arguments bounds the back edges."""
    types = ["i32", writer.choice(writer.types), *choose_types(writer)]
    labels = [f"^b{writer.create_value('').name[2:]}" for _ in range(writer.randint(2, 4))]
    outer = writer.scope

    def format_edge(targets, counter, carried):
        target = writer.choice(targets)
        return f"{target}({format_with_types([counter, *emit_next_values(writer, carried)])})"

    def format_terminator(position, counter, carried):
        forward = labels[position:]
        if position and writer.draw_bool(0.4):
            counter = writer.emit_arith("addi", counter, writer.emit_constant("i32", 1))
            condition = integers.emit_compare(
                writer, "slt", counter, writer.emit_constant("i32", writer.randint(1, 6))
            )
            edges = (
                format_edge(labels[:position], counter, carried),
                format_edge(forward, counter, carried),
            )
            return f"cf.cond_br {condition}, {join_with_commas(edges)}"
        first, second, third = (format_edge(forward, counter, carried) for _ in range(3))
        # MLIR does not parse a result number among the default's operands.
        if writer.draw_bool(0.2) and "#" not in first:
            flag = writer.choice([counter, writer.emit_small_value("i32")])
            return f"cf.switch {flag} : i32, [default: {first}, 0: {second}, 2: {third}]"
        condition, tested_values = integers.emit_condition(writer)
        outer.extend(tested_values * (position == 0))
        return writer.choice(
            [f"cf.br {first}", *[f"cf.cond_br {condition}, {first}, {second}"] * 3]
        )

    writer.write_line(
        format_terminator(
            0, writer.emit_constant("i32", 0), [writer.pick_operand(type) for type in types[1:]]
        )
    )
    for position, label in enumerate(labels, 1):
        arguments = [writer.create_value(type) for type in types]
        writer.write_line(f"{label}({format_parameters(arguments)}):")
        writer.scope = outer + arguments
        if position < len(labels):
            emit_block(writer)
            writer.write_line(format_terminator(position, arguments[0], arguments[1:]))


def emit_execute_region(writer):
    types = [writer.choice(writer.types)]
    results = writer.emit_results(types, f"scf.execute_region{format_result_types(types)} {{")
    with writer.enter_region():
        emit_cfg(writer)
        writer.write_line(f"scf.yield {format_with_types([writer.pick_value(types[0])])}")
    writer.scope += results


def format_call(name, operands, parameter_types, result_types):
    function_type = f"({join_with_commas(parameter_types)}){format_result_types(result_types)}"
    return f"func.call @{name}({join_with_commas(operands)}) : {function_type}"


def emit_call(writer, callee=None):
    if callee or writer.callees:
        name, parameters, types = callee or writer.choice(writer.callees)
        operands = [writer.pick_operand(type) for type in parameters]
        writer.scope += writer.emit_results(types, format_call(name, operands, parameters, types))


REGIONLESS_EMITTERS = {
    integers.emit_binary: 30,
    integers.emit_related_pair: 4,
    integers.emit_cast: 5,
    integers.emit_select: 4,
    integers.emit_unary: 2,
    integers.emit_extended: 1,
    integers.emit_align_or_assume: 2,
    integers.emit_assertion: 0.5,
    integers.emit_vector_ops: 1,
    integers.emit_dim: 1,
    integers.emit_print: 4,
    affine.emit_apply: 10,
    affine.emit_lowered_division: 1.5,
    affine.emit_min_max: 6,
    affine.emit_delinearize: 1.5,
    emit_call: 2,
}
REGION_EMITTERS = {
    emit_if: 7,
    emit_index_switch: 1,
    emit_scf_for: 4,
    emit_affine_for: 2,
    emit_parallel_loop: 1.5,
    emit_tiled_loop: 3,
    emit_scf_while: 2,
    emit_execute_region: 0.7,
}
