"""Everyday mistakes as changes to one line. They use regular expressions, not our parser."""

import re

DIALECTS = "builtin|func|arith|index|math|affine|scf|cf|memref|tensor|vector|linalg|gpu"
OP_START = re.compile(r'\s*(?:%[^=(]*= *)?"?(\w+\.[\w.]+|return\b|call\b)')
CORE_OP_NAME = rf"(?<![\w.#!@%])(?:(?:{DIALECTS})\.[\w.]+|return\b|call\b)"
VALUE = r"%[\w#]+"
SCALAR = r"(?:\b|(?<=x))(?<![%@#.])(?:i(?:1|8|16|32|64)|b?f(?:16|32|64)|index)\b(?!\.)"
TYPE = rf"(?:\b(?:tensor|memref|vector)<(?:[^<>]|<[^<>]*>)*>|{SCALAR})"
SCALAR_TYPES = ("i1", "i8", "i32", "i64", "index", "f16", "f32", "f64")
FORWARDING_OP = r"\b(?:return|yield|condition)\b"
BRANCH_OP = r"\bcf\.(?:cond_)?br\b"


def find_core_lines(lines):
    """Yield the index of each line that starts or continues an op of a core dialect."""
    is_core = False
    for index, line in enumerate(lines):
        if start := OP_START.match(line):
            is_core = bool(re.fullmatch(CORE_OP_NAME, start[1]))
        if is_core and "//" not in line:
            yield index


def create_mutation(pattern, replace, guard=""):
    """Return a mutation that calls `replace` on a random match, in a line that matches `guard`."""

    def mutate_line(line, rng):
        matches = list(re.finditer(pattern, line)) if re.search(guard, line) else []
        if not matches:
            return None
        found = rng.choice(matches)
        return line[: found.start()] + replace(found, rng) + line[found.end() :]

    return mutate_line


def misspell_word(found, rng):
    """Delete, double, replace or transpose one character."""
    word = found[0]
    index = rng.randrange(len(word) - 1)
    head, character, tail = word[:index], word[index], word[index + 1 :]
    letter = rng.choice("abcdefghijklmnopqrstuvwxyz")
    return head + rng.choice(
        [tail, character * 2 + tail, letter + tail, tail[0] + character + tail[1:]]
    )


def delete_match(found, rng):
    return ""


def choose_scalar_type(found, rng):
    return rng.choice(SCALAR_TYPES)


def change_dimension(found, rng):
    return rng.choice(["", "?x", found[0] * 2, f"{rng.randint(2, 64)}x"])


def change_item_count(found, rng):
    """Drop or repeat the last item of the list in group 1 of `found`, and likewise in group 2."""
    is_dropped, text = rng.random() < 0.5, found[0]
    for group in range(found.re.groups, 0, -1):
        items = re.split(r",\s*(?![^<]*>)", found[group])
        changed = ", ".join(items[:-1] if is_dropped else [*items, items[-1]])
        start, end = (offset - found.start() for offset in found.span(group))
        text = text[:start] + changed + text[end:]
    return re.sub(r"^\s*:\s*$", "", text)


def swap_integer_and_float(found, rng):
    return found[0][:-1] + {"i": "f", "f": "i"}[found[0][-1]]


def choose_container(found, rng):
    return rng.choice(["tensor", "memref", "vector"])


TYPED_VALUES = rf"({VALUE}(?:, {VALUE})*) : ({TYPE}(?:, {TYPE})*)"
MUTATIONS = {
    "Misspelt op name": create_mutation(CORE_OP_NAME, misspell_word),
    "Misspelt type": create_mutation(rf"{SCALAR}|\b(?:tensor|memref|vector)(?=<)", misspell_word),
    "Wrong scalar or element type": create_mutation(SCALAR, choose_scalar_type),
    "Wrong dimension": create_mutation(r"(?<=[<x])(?:\d+|\?)x", change_dimension),
    "Wrong container": create_mutation(r"\b(?:tensor|memref|vector)(?=<)", choose_container),
    "Missing layout or memory space": create_mutation(
        r"(?<=\d\d), (?:strided<[^<>]*>|\d+(?: : i32)?|#[\w.]+(?:<\w+>)?)(?=>)", delete_match
    ),
    "Call arity": create_mutation(r"\((%[^()]*)\) : \(([^()]*)\)", change_item_count, r"\bcall @"),
    "Call type": create_mutation(SCALAR, choose_scalar_type, r"\bcall @"),
    "Return or yield count": create_mutation(TYPED_VALUES, change_item_count, FORWARDING_OP),
    "Return or yield type": create_mutation(SCALAR, choose_scalar_type, FORWARDING_OP),
    "Branch operand count": create_mutation(TYPED_VALUES, change_item_count, BRANCH_OP),
    "Subscript count": create_mutation(r"(?<=\w)\[([^\[\]]+)\]", change_item_count, r"%\w+\["),
    "Dynamic size count": create_mutation(
        r"\((%[^()]*)\)", change_item_count, r"\.(?:alloca?|empty)\b"
    ),
    "Integer op on floats, or the reverse": create_mutation(
        r"\b(?:arith\.(?:add|sub|mul|cmp)|math\.abs)[if]\b", swap_integer_and_float
    ),
    "Missing terminator": create_mutation(
        r"^\s*(?:(?:\w+\.)?(?:return|yield|terminator|condition)|cf\.(?:cond_)?br)\b.*",
        delete_match,
    ),
    "Missing comma": create_mutation(r",(?= )", delete_match),
    "Missing type": create_mutation(rf" (?::|->|to|into) {TYPE}|, {TYPE}", delete_match),
}
