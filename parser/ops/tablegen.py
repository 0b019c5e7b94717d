"""Loads an `OpSchema` for each op in the output of `llvm-tblgen --dump-json`."""

import re
from collections.abc import Iterator

from .assembly_format import compile_format
from .schema import AttributeSchema, OpDocumentation, OpSchema, TypeConstraint, ValueSchema
from .type_classes import Record, Records, compute_type_class, get_fixed_type

_TRAITS = frozenset(
    {
        *("IsTerminator", "NoTerminator", "SingleBlockImplicitTerminator", "IsIsolatedFromAbove"),
        *("AttrSizedOperandSegments", "Elementwise", "IsCommutative", "ConstantLike"),
        *("LinalgOp", "DestinationStyleOpInterface"),
    }
)
_RELATION_BY_CLASS = {
    "AllTypesMatch": "same_type",
    "AllElementTypesMatch": "same_element_type",
    "AllShapesMatch": "same_shape",
    "AllRanksMatch": "same_rank",
}
# Each trait's relation, and whether that includes the results as well as the operands.
_RELATION_BY_TRAIT = {
    "SameOperandsAndResultType": ("same_type", True),
    "SameOperandsAndResultElementType": ("same_element_type", True),
    "SameOperandsAndResultShape": ("same_shape", True),
    "SameTypeOperands": ("same_type", False),
    "SameOperandsElementType": ("same_element_type", False),
    "SameOperandsShape": ("same_shape", False),
}
_RELATION_BY_TRANSFORMER = {
    r"\$_self": "same_type",
    r"::llvm::cast<(?:::mlir::)?(?:MemRef|Tensor|Vector|Shaped)Type>\(\$_self\)"
    r"\.getElementType\(\)": "element_of",
    r"::getI1SameShape\(\$_self\)": "boolean_of",
}
_PARENTS = re.compile(r"HasParent<(.*)>")


def load_schemas(records: Records) -> dict[str, OpSchema]:
    """Return the schema of each op in `records`, by the op's full name."""
    ops = [records[name] for name in records["!instanceof"].get("Op", ())]
    loader = _SchemaLoader(records, ops)
    return {loader.get_op_name(op): loader.load_schema(op) for op in ops}


class _SchemaLoader:
    def __init__(self, records: Records, ops: list[Record]) -> None:
        self._records = records
        self._name_by_cpp_class = {
            op["!name"].split("_", 1)[-1]: self.get_op_name(op) for op in ops
        }

    def get_op_name(self, op: Record) -> str:
        return f"{self._get_record(op['opDialect'])['name']}.{op['opName']}"

    def load_schema(self, op: Record) -> OpSchema:
        arguments = list(self._get_named_records(op, "arguments"))
        operands = tuple(
            self._load_value(name, record)
            for name, record in arguments
            if "TypeConstraint" in record["!superclasses"]
        )
        results = tuple(self._load_value(*each) for each in self._get_named_records(op, "results"))
        traits = list(self._flatten_traits(op["traits"]))
        constraints = (_load_constraint(trait, operands, results) for trait in traits)
        return OpSchema(
            operands=operands,
            results=results,
            attributes=tuple(
                self._load_attribute(name, record)
                for name, record in arguments
                if "TypeConstraint" not in record["!superclasses"]
            ),
            traits=tuple(sorted(_TRAITS.intersection(map(_get_trait_name, traits)))),
            constraints=tuple(dict.fromkeys(filter(None, constraints))),
            syntax=compile_format(op.get("assemblyFormat") or ""),
            regions=tuple(name for name, _ in self._get_named_records(op, "regions")),
            parents=self._load_parents(traits),
            documentation=_load_documentation(op),
        )

    def _get_record(self, reference: Record) -> Record:
        return self._records[reference["def"]]

    def _get_named_records(self, op: Record, field: str) -> Iterator[tuple[str, Record]]:
        """Yield the name and the constraint of each entry in the DAG `field` of `op`."""
        for index, (reference, name) in enumerate(op[field]["args"]):
            record = self._get_record(reference)
            if "OpVariable" in record["!superclasses"]:
                record = self._get_record(record["constraint"])
            yield name or f"{field.removesuffix('s')}{index}", record

    def _load_value(self, name: str, constraint: Record) -> ValueSchema:
        classes = constraint["!superclasses"]
        quantifier = "*" if "Variadic" in classes else "?" if "Optional" in classes else ""
        if quantifier:
            constraint = self._get_record(constraint["baseType"])
        containers, element_kinds = compute_type_class(self._records, constraint)
        return ValueSchema(name, quantifier, containers, element_kinds, get_fixed_type(constraint))

    def _load_attribute(self, name: str, record: Record) -> AttributeSchema:
        is_optional = record.get("isOptional") or record.get("defaultValue")
        while base := record.get("baseAttr") or record.get("enum"):
            record = self._get_record(base)
        keywords = tuple(self._get_record(case)["str"] for case in record.get("enumerants", ()))
        is_unit = record["!name"] in ("UnitAttr", "UnitProp")
        return AttributeSchema(name, "?" if is_optional else "", keywords, is_unit)

    def _flatten_traits(self, references: list[Record]) -> Iterator[Record]:
        for trait in map(self._get_record, references):
            if "TraitList" in trait["!superclasses"]:
                yield from self._flatten_traits(trait["traits"])
            else:
                yield trait

    def _load_parents(self, traits: list[Record]) -> tuple[str, ...]:
        """Return the allowed parents, or nothing if one is defined in another file."""
        for trait in traits:
            if parents := _PARENTS.match(trait.get("trait", "")):
                classes = [each.strip().rpartition("::")[2] for each in parents[1].split(",")]
                if all(each in self._name_by_cpp_class for each in classes):
                    return tuple(self._name_by_cpp_class[each] for each in classes)
        return ()


def _get_trait_name(trait: Record) -> str:
    name: str = trait.get("cppInterfaceName") or trait.get("trait", "")
    return name.partition("<")[0]


def _load_constraint(
    trait: Record, operands: tuple[ValueSchema, ...], results: tuple[ValueSchema, ...]
) -> TypeConstraint | None:
    if (name := _get_trait_name(trait)) in _RELATION_BY_TRAIT:
        relation, includes_results = _RELATION_BY_TRAIT[name]
        groups = operands + results if includes_results else operands
        return TypeConstraint(relation, tuple(group.name for group in groups))
    for class_name, relation in _RELATION_BY_CLASS.items():
        if class_name in trait["!superclasses"]:
            return TypeConstraint(relation, tuple(trait["values"]))
    for pattern, relation in _RELATION_BY_TRANSFORMER.items():
        if re.fullmatch(pattern, trait.get("transformer", "")):
            is_equality = "RangedTypesMatchWith" not in trait["!superclasses"]
            return TypeConstraint(relation, (trait["lhs"], trait["rhs"])) if is_equality else None
    return None


def _load_documentation(op: Record) -> OpDocumentation:
    file_name, _, line = (op.get("!locs") or [":0"])[0].rpartition(":")
    summary, description, assembly_format = (
        op.get(field) or "" for field in ("summary", "description", "assemblyFormat")
    )
    return OpDocumentation(summary, description, assembly_format, file_name, int(line))
