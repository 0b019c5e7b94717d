import random

import pytest

from mlir_lens.parser import Document, Span, resolve_valid_use
from mlir_lens.parser.control_flow import get_control_flow_graph


def get_body(document):
    return document.sections[0].items[0].regions[0]


def test_dominators_of_a_diamond_in_a_loop():
    document = Document("""
        func.func @f(%c: i1) {
          cf.br ^head
        ^join:
          cf.cond_br %c, ^head, ^exit
        ^head:
          cf.cond_br %c, ^left, ^right
        ^left:
          cf.br ^join
        ^right:
          cf.br ^join
        ^orphan:
          cf.br ^exit
        ^exit:
          return
        }
    """)
    graph = get_control_flow_graph(get_body(document))
    entry, join, head, left, right, orphan, leave = graph.blocks
    assert [block.dominator for block in graph.blocks] == [
        None,
        head,
        entry,
        head,
        head,
        None,
        join,
    ]
    assert graph.is_dominator(head, leave)
    assert not graph.is_dominator(left, join)
    assert not graph.is_reachable(orphan)
    assert graph.get_block(right.last) is right


def find_reachable_blocks(entry, removed):
    blocks = [] if entry is removed else [entry]
    for block in blocks:
        blocks += {each for each in block.targets if each is not removed and each not in blocks}
    return blocks


@pytest.mark.parametrize("seed", range(30))
def test_a_dominator_is_on_every_path(seed):
    rng = random.Random(seed)
    branches = (f"cf.cond_br %c, ^b{rng.randrange(10)}, ^b{rng.randrange(10)}" for _ in range(10))
    body = "".join(f"^b{number}:\n  {branch}\n" for number, branch in enumerate(branches))
    graph = get_control_flow_graph(get_body(Document(f"func.func @f() {{\n  cf.br ^b0\n{body}}}")))
    reachable = find_reachable_blocks(graph.blocks[0], None)
    for block in graph.blocks:
        remaining = find_reachable_blocks(graph.blocks[0], block)
        for other in reachable:
            assert graph.is_dominator(block, other) == (other not in remaining)


def test_cached_graph_is_rebuilt_only_after_a_terminator_or_label_is_edited():
    document = Document("func.func @f() {\n cf.br ^a\n^a:\n return\n^b:\n return\n}")
    body = get_body(document)
    graph = get_control_flow_graph(body)
    assert list(map(graph.is_reachable, graph.blocks)) == [True, True, False]
    document.apply_edit(Span((3, 0), (3, 0)), " %c = arith.constant 1 : index\n")
    assert get_control_flow_graph(body) is graph
    document.apply_edit(Span((1, 8), (1, 9)), "b")
    graph = get_control_flow_graph(body)
    assert list(map(graph.is_reachable, graph.blocks)) == [True, False, True]
    document.apply_edit(Span((4, 0), (5, 0)), "")
    assert get_control_flow_graph(body).blocks[1].last.names == ("%c",)


@pytest.mark.parametrize(
    ("block", "name", "is_valid"),
    [
        ("join", "%entry", True),
        ("join", "%left", False),
        ("join", "%argument", False),
        ("join", "%join", False),
        ("left", "%argument", True),
        ("left", "%join", False),
        ("after", "%join", True),
        ("orphan", "%left", True),
    ],
)
@pytest.mark.parametrize("use", ["test.use {}", "test.region {{\n    test.use {}\n  }}"])
def test_a_use_is_valid_only_if_its_definition_dominates_it(block, name, is_valid, use):
    text = """func.func @f(%c: i1) {
  %entry = arith.constant 1 : index
  cf.cond_br %c, ^left(%entry : index), ^join
^after:
  // after
  return
^left(%argument: index):
  // left
  %left = arith.constant 2 : index
  cf.br ^join
^join:
  // join
  %join = arith.constant 3 : index
  cf.br ^after
^orphan:
  // orphan
  return
}"""
    document = Document(text.replace(f"// {block}", use.format(name)))
    [user] = [op for op in get_body(document).walk_ops() if op.template.name == "test.use"]
    assert (resolve_valid_use(user, 0) is not None) == is_valid
