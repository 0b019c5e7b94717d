"""The loader of `.td` files, through the real `llvm-tblgen`, and the table that it generates."""

import json
import runpy
import subprocess
from pathlib import Path

import pytest

from mlir_lens.parser import Document
from mlir_lens.parser.ops import get_binding, get_definition, get_known_op_names, set_user_schemas
from mlir_lens.parser.ops.builtin_table import TABLE_PATH
from mlir_lens.parser.ops.schema import AttributeSchema, ValueSchema
from mlir_lens.parser.ops.tablegen import load_schemas
from tests.analysis.checks.errors import get_diagnostics
from tests.support.tools import require_program

DIALECT = """\
include "mlir/IR/OpBase.td"
include "mlir/IR/EnumAttr.td"
def Shop_Dialect : Dialect { let name = "shop"; }
def Shop_Mode : I32EnumAttr<"Mode", "", [I32EnumAttrCase<"up", 0>, I32EnumAttrCase<"down", 1>]>;
def Shop_RoundOp : Op<Shop_Dialect, "round", [AllTypesMatch<["price", "rounded"]>]> {
  let summary = "Rounds a price";
  let description = [{To the given digits.}];
  let arguments = (ins Shop_Mode:$mode, AnyFloat:$price, Variadic<Index>:$digits);
  let results = (outs AnyFloat:$rounded, I1:$exact);
  let assemblyFormat = "$mode $price (`[` $digits^ `]`)? attr-dict `:` type($price)";
}
"""


@pytest.fixture(scope="module")
def tblgen():
    return require_program("llvm-tblgen-22")


@pytest.fixture(scope="module")
def include_directory(tblgen):
    return Path(tblgen).resolve().parents[1] / "include"


@pytest.fixture
def schemas(tblgen, include_directory, tmp_path):
    source = tmp_path / "Shop.td"
    source.write_text(DIALECT)
    output = subprocess.check_output([tblgen, "--dump-json", f"-I{include_directory}", source])
    loaded = load_schemas(json.loads(output))
    set_user_schemas(loaded)
    yield loaded
    set_user_schemas({})


def test_schema_has_the_facts_and_documentation_of_the_record(schemas):
    schema = schemas["shop.round"]
    assert schema.operands == (
        ValueSchema("price", "", ("scalar",), ("float",)),
        ValueSchema("digits", "*", ("scalar",), ("index",), "index"),
    )
    assert schema.attributes == (AttributeSchema("mode", "", ("up", "down")),)
    summary, description, assembly_format, *position = schema.documentation
    assert (summary, description) == ("Rounds a price", "To the given digits.")
    assert assembly_format in DIALECT
    assert position == ["Shop.td", 5]
    assert get_definition("shop.round").operands == "price digits*"


def test_custom_form_binds_the_implied_types(schemas):
    binding = get_binding(Document("%r:2 = shop.round up %p[%a, %b] : f16").get_op_at((0, 0)))
    assert binding.get_operand_types() == {1: "f16", 2: "index", 3: "index"}
    assert binding.get_result_types() == ("f16", "i1")


@pytest.mark.parametrize(
    ("op", "codes"),
    [
        ("%r:2 = shop.round up %p : f32", []),
        ("%r:2 = shop.round up %p[%p] : f32", ["type-mismatch"]),
        ("%r = shop.round down %p : f32", ["operand-count"]),
        ("%r:2 = shop.ruond up %p : f32", ["unknown-op"]),
    ],
)
def test_loaded_op_is_checked(schemas, op, codes):
    text = f"func.func @f(%p: f32) {{\n{op}\nreturn\n}}"
    assert [each.code for each in get_diagnostics(text)] == codes


def test_table_is_what_the_script_generates(tblgen, include_directory):
    script = runpy.run_path(str(Path(__file__).parents[3] / "scripts/generate_op_table.py"))
    assert script["generate_table"](tblgen, include_directory) == Path(TABLE_PATH).read_text()


def test_every_constraint_and_syntax_element_names_a_group():
    for name in get_known_op_names():
        schema = get_definition(name).schema
        assert schema.documentation is None
        groups = {each.name for each in schema.operands + schema.results + schema.attributes}
        for constraint in schema.constraints:
            assert groups.issuperset(constraint.names), (name, constraint)
        for element in schema.syntax:
            if element.kind == "types":
                assert element.arguments[0] in {*groups, "operands", "results"}, (name, element)
