"""The dynamic extents of tensors, the indices that they bound, and their hover."""

import pytest

from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, Span
from tests.analysis.assertions import check_facts, hover_at, in_function
from tests.support.runner import get_output
from tests.support.tools import require_program

T = "tensor<?xf32>"
DISPATCH_TENSOR = f"!iree_tensor_ext.dispatch.tensor<readonly:{T}>"
ARGUMENTS = f"%n: index, %m: index, %c: i1, %z: f32, %u: {T}, %v: vector<4xf32>, %k: vector<4xi1>"
SETUP = f"""
%s = affine.apply affine_map<(d0) -> ((d0 mod 4) * 8 + 8)>(%n)
%t = tensor.empty(%s) : {T}
"""
SIZE = "×8 8..32"
FILL = f"linalg.fill ins(%z : f32) outs({{}} : {T}) -> {T}"
PAD_BODY = "{\n^bb0(%j: index):\ntensor.yield %z : f32\n}"
LOOP = f"%r = scf.for %i = %c0 to %m step %c1 iter_args(%a = %t) -> {T} {{\n"

UPSTREAM_OPS = [
    (f"%r = {FILL.format('%t')}", SIZE),
    (f"%r = linalg.add ins(%u, %u : {T}, {T}) outs(%t : {T}) -> {T}", SIZE),
    (f"%r = linalg.map {{ arith.negf }} ins(%u : {T}) outs(%t : {T})", SIZE),
    (f"%r = linalg.softmax dimension(0) ins(%u : {T}) outs(%t : {T}) -> {T}", SIZE),
    (
        "%e = tensor.empty(%m) : tensor<?x4xf32>\n%r = linalg.unpack %e inner_dims_pos = [0]"
        f" inner_tiles = [4] into %t : tensor<?x4xf32> -> {T}",
        SIZE,
    ),
    (
        "%e = tensor.empty(%s) : tensor<?x4xf32>\n%p = linalg.pack %u padding_value(%z : f32)"
        f" inner_dims_pos = [0] inner_tiles = [4] into %e : {T} -> tensor<?x4xf32>\n"
        f"%r = tensor.collapse_shape %p [[0, 1]] : tensor<?x4xf32> into {T}",
        "×32 32..128",
    ),
    (f"%r = tensor.pad %t low[1] high[%c3] {PAD_BODY} : {T} to {T}", "×8+4 12..36"),
    (f"%r = tensor.generate %s {PAD_BODY} : {T}", SIZE),
    (f"%r = tensor.concat dim(0) %t, %t : ({T}, {T}) -> {T}", "×16 16..64"),
    (
        "%e = tensor.from_elements %s : tensor<1xindex>\n"
        f"%r = tensor.reshape %u(%e) : ({T}, tensor<1xindex>) -> {T}",
        SIZE,
    ),
    (f"%r = vector.transfer_write %v, %t[%c0] : vector<4xf32>, {T}", SIZE),
    (
        f"%r = vector.mask %k {{ vector.transfer_write %v, %t[%c0] : vector<4xf32>, {T} }}"
        f" : vector<4xi1> -> {T}",
        SIZE,
    ),
    (f"%r = math.exp %t : {T}", SIZE),
    (f"%e = tensor.empty(%c4) : {T}\n%r = arith.select %c, %t, %e : {T}", "×4 4..32"),
    (f"%r = bufferization.alloc_tensor(%s) : {T}", SIZE),
    (f"%r = bufferization.alloc_tensor() copy(%t) : {T}", SIZE),
    (
        f"%e = bufferization.to_buffer %t : {T} to memref<?xf32>\n"
        f"%r = bufferization.to_tensor %e restrict : memref<?xf32> to {T}",
        SIZE,
    ),
    (f"{LOOP}%e = {FILL.format('%a')}\nscf.yield %e : {T}\n}}", SIZE),
    (
        f"{LOOP}%e = tensor.pad %a low[0] high[4] {PAD_BODY} : {T} to {T}\nscf.yield %e : {T}\n}}",
        "×4 8..",
    ),
    (f"{LOOP}scf.yield %u : {T}\n}}", "0.."),
    (f"%r = scf.forall (%i) in (%m) shared_outs(%a = %t) -> {T} {{\n}}", SIZE),
]
IREE_OPS = [
    (f"%r = iree_codegen.inner_tiled ins(%u, %u) outs(%t) {{kind = #k}} : {T}, {T} into {T}", SIZE),
    (
        f'%r = iree_codegen.ukernel.generic "f" outs(%t : {T}) (%m : index) -> {T}',
        SIZE,
    ),
    (f"%r = flow.tensor.tie_shape %u : {T}{{%s}}", SIZE),
    (f"%r = flow.tensor.reshape %u : {T}{{%m}} -> {T}{{%s}}", SIZE),
    (f"%r = flow.tensor.splat %z : {T}{{%s}}", SIZE),
    (f"%r = flow.tensor.update %u, %u[%c0] : {T}{{%m}} -> %u as {T}{{%s}}", SIZE),
    (f'%r = hal.tensor.import %b "x" : !hal.buffer_view -> tensor<?xi32> as {T}{{%s}}', SIZE),
    (f"%q, %r = flow.dispatch @e::@f[%m](%u) : ({T}{{%m}}) -> ({T}{{%m}}, {T}{{%s}})", SIZE),
    (f"%r = flow.dispatch.region[%m] -> ({T}{{%s}}) {{\nflow.return %u : {T}\n}}", SIZE),
    (f"%r = flow.tensor.reshape %u : {T}{{%m}} -> {T}{{%s, %s}}", "0.."),
    (f"%r = iree_tensor_ext.compute_barrier.start %t : {T}{{%s}} -> {T}", SIZE),
    (
        "%r = iree_tensor_ext.dispatch.tensor.load %b, offsets = [%m], sizes = [%s], strides = [1]"
        f" : {DISPATCH_TENSOR}{{%m}} -> {T}",
        SIZE,
    ),
    (
        "%e = hal.interface.binding.subspan layout(#l) binding(0) offset(%m) : memref<?xf32>{%s}\n"
        f"%r = iree_codegen.load_from_buffer %e : memref<?xf32> -> {T}",
        SIZE,
    ),
]


def create_program(body):
    return in_function(SETUP + body, ARGUMENTS)


@pytest.mark.parametrize(("ops", "expected"), UPSTREAM_OPS + IREE_OPS)
def test_extent_of_result(ops, expected):
    check_facts(create_program(f"{ops}\n%d = tensor.dim %r, %c0 : {T}  // %d is {expected}"))


def test_the_generic_form_gives_the_same_extents():
    query = f"\n%d = tensor.dim %r, %c0 : {T}"
    module = "// -----\n".join(create_program(ops + query) for ops, _ in UPSTREAM_OPS)
    command = [require_program("mlir-opt-22"), "--split-input-file", "--mlir-print-op-generic"]
    for text, (_, expected) in zip(
        get_output(command, module).split("// -----"), UPSTREAM_OPS, strict=True
    ):
        (line,) = (line for line in text.splitlines() if '"tensor.dim"' in line)
        check_facts(text.replace(line, f"{line}  // {line.split()[0]} is {expected}"))


def test_expand_shape_without_output_shape_divides_the_extent():
    check_facts(
        create_program(f"""
%r = tensor.expand_shape %t [[0, 1]] : {T} into tensor<?x4xf32>
%d = tensor.dim %r, %c0 : tensor<?x4xf32>  // %d is ×2 2..8""")
    )


def test_relations_survive_a_long_chain_and_nested_loops():
    chain = "\n".join(f"%f{n + 1} = {FILL.format(f'%f{n}')}" for n in range(2000))
    check_facts(
        create_program(f"""
%r = scf.for %i = %c0 to %m step %c1 iter_args(%a = %u) -> {T} {{
  %inner = scf.for %j = %c0 to %m step %c1 iter_args(%f0 = %a) -> {T} {{
    {chain}
    %either = scf.if %c -> {T} {{
      scf.yield %f2000 : {T}
    }} else {{
      scf.yield %f0 : {T}
    }}
    scf.yield %either : {T}
  }}
  scf.yield %inner : {T}
}}
%before = tensor.dim %u, %c0 : {T}
%after = tensor.dim %r, %c0 : {T}
%d = arith.subi %after, %before : index  // %d is 0""")
    )


def test_an_extent_that_every_branch_preserves_keeps_its_relation():
    check_facts(
        create_program(f"""
%r:2 = scf.if %c -> ({T}, {T}) {{
  %filled = {FILL.format("%u")}
  scf.yield %filled, %t : {T}, {T}
}} else {{
  scf.yield %u, %u : {T}, {T}
}}
%before = tensor.dim %u, %c0 : {T}
%after = tensor.dim %r#0, %c0 : {T}
%either = tensor.dim %r#1, %c0 : {T}
%equal = arith.subi %after, %before : index  // %equal is 0
%unproved = arith.cmpi eq, %either, %before : index  // %unproved is unknown""")
    )


def test_swapped_loop_carried_tensors_have_either_extent():
    check_facts(
        create_program(f"""
%e = tensor.empty(%c4) : {T}
%r:2 = scf.for %i = %c0 to %m step %c1 iter_args(%a = %t, %b = %e) -> ({T}, {T}) {{
  scf.yield %b, %a : {T}, {T}
}}
%d = tensor.dim %r#1, %c0 : {T}  // %d is ×4 4..32""")
    )


def test_extents_pass_through_calls_and_branches():
    check_facts(f"""
func.func private @g(%a: {T}) -> {T} {{
  cf.br ^next(%a : {T})
^next(%b: {T}):
  return %b : {T}
}}
{
        create_program(f'''%r = call @g(%t) : ({T}) -> {T}
%d = tensor.dim %r, %c0 : {T}  // %d is {SIZE}''')
    }""")


@pytest.mark.parametrize(
    "attributes", ["#trait", "{indexing_maps = [#transposed, #row], iterator_types = []}"]
)
def test_linalg_index_is_below_the_extent_that_it_indexes(attributes):
    aliases = """
#transposed = affine_map<(d0, d1) -> (d1, d0)>
#row = affine_map<(d0, d1) -> (d0)>
#trait = {indexing_maps = [#transposed, #row], iterator_types = []}
"""
    body = f"""
%e = arith.constant dense<8> : tensor<5x3xi32>
%w = tensor.cast %e : tensor<5x3xi32> to tensor<5x?xi32>
%r = linalg.generic {attributes} ins(%w : tensor<5x?xi32>) outs(%u : {T}) {{
^bb0(%in: i32, %out: f32):  // %in is 8
  %i = linalg.index 0 : index  // %i is 0..2
  %j = linalg.index 1 : index  // %j is 0..4
  linalg.yield %out : f32
}} -> {T}"""
    check_facts(aliases + create_program(body))


def test_the_indices_of_pad_cover_the_padded_tensor():
    check_facts(
        create_program(f"""
%r = tensor.pad %t low[1] high[2] {{
^bb0(%j: index):  // %j is 0..34
  tensor.yield %z : f32
}} : {T} to {T}""")
    )


def test_an_edit_in_a_loop_body_updates_the_carried_extent():
    text = create_program(
        f"{LOOP}%e = {FILL.format('%a')}\nscf.yield %e : {T}\n}}\n%d = tensor.dim %r, %c0 : {T}"
    )
    analysis = Analysis(Document(text))
    (*_, dim, _) = analysis.document.sections[0].walk_ops()
    assert analysis.get_fact((dim, 0, 0)).signed.high == 32
    line = dim.line - 3
    column = analysis.document.get_line(line).index("%a")
    analysis.apply_edit(Span((line, column), (line, column + 2)), "%u")
    assert analysis.get_fact((dim, 0, 0)).signed.high > 32


def test_the_hover_describes_each_dynamic_extent():
    hover = hover_at(
        create_program(
            f"%d = tensor.dim %u, %c0 : {T}\n%‸r = tensor.empty(%s, %d) : tensor<?x4x?xi32>"
        )
    )
    assert hover.summary == [
        "Dimension 0 is a multiple of 8, from 8 to 32.",
        "Nothing is known of dimension 2.",
    ]
    assert hover.reasons[0].text.endswith("it equals `%s`")


def test_the_hover_names_the_op_that_loses_an_extent():
    hover = hover_at(create_program(f'%‸r = "my.op"(%t) : ({T}) -> {T}'))
    assert [each.text for each in hover.reasons] == [
        "Extents are not followed through this `my.op`"
    ]


def test_the_hover_describes_a_dispatch_tensor():
    subspan = f"stream.binding.subspan %b[%c0] : !stream.binding -> {DISPATCH_TENSOR}{{%s}}"
    hover = hover_at(create_program(f"%‸r = {subspan}"))
    assert hover.summary == ["Dimension 0 is a multiple of 8, from 8 to 32."]


@pytest.mark.parametrize("type_text", ["tensor<4xf32>", "tensor<*xf32>", "vector<[4]xf32>"])
def test_the_hover_is_silent_without_a_dynamic_extent(type_text):
    assert hover_at(f'%‸r = "my.op"() : () -> {type_text}').summary == []


def test_slice_of_leading_dimensions_has_unknown_extents():
    """Until MLIR 13, the omitted dimensions were taken whole: `%d` is 8, not the listed size 1."""
    body = f"""
%r = tensor.extract_slice %x[3] [1] [1] : !matrix to {T}
%d = tensor.dim %r, %c0 : {T}"""
    text = "!matrix = tensor<4x8xf32>\n" + in_function(body, "%x: !matrix")
    assert hover_at(text.replace("%d =", "%‸d =")).summary[-1] == "At least 0."
