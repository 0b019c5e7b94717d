"""Random programs do the same before and after a fix, and MLIR still accepts them."""

import random
import re
import subprocess
from collections import Counter
from functools import partial
from itertools import count

import pytest

from mlir_lens.analysis.rewrites.fix_all import fix_all
from mlir_lens.analysis.rewrites.suggest import compute_actions, get_suggestion, is_candidate
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, Span
from tests.support.programs import DIALECTS, generate_program
from tests.support.programs.index_code import generate_index_code
from tests.support.programs.large_maps import generate_large_maps
from tests.support.tools import require_program

from .behaviour import Behaviour
from .checks import apply_checked_edits, get_verifier_error, run_fix_all, walk_actions
from .dims_and_symbols import generate_nests

SEPARATOR = "// -----\n"


@pytest.mark.parametrize("seed", range(20))
def test_fix_keeps_every_value(seed):
    index_width = 32 if seed % 4 == 0 else 64
    program = generate_program(seed, index_width=index_width)
    behaviour = Behaviour(program.text, program.calls, index_width)
    behaviour.check_kept_by(run_fix_all(program.text, index_width))


@pytest.mark.parametrize("index_width", [32, 64])
@pytest.mark.parametrize("seed", range(4))
def test_fix_keeps_the_values_of_large_maps(seed, index_width):
    program = generate_large_maps(seed, index_width)
    behaviour = Behaviour(program.text, program.calls, index_width)
    assert behaviour.runs
    behaviour.check_kept_by(run_fix_all(program.text, index_width))


@pytest.mark.parametrize("seed", range(15))
def test_fix_keeps_the_values_of_index_code(seed):
    program = generate_index_code(seed)
    behaviour = Behaviour(program.text, program.calls)
    assert behaviour.runs
    behaviour.check_kept_by(run_fix_all(program.text))


@pytest.mark.parametrize("generate", [partial(generate_program, calls=3), generate_index_code])
@pytest.mark.parametrize("seed", range(100, 104))
def test_each_action_alone_keeps_every_value(seed, generate):
    program = generate(seed)
    behaviour = Behaviour(program.text, program.calls)
    for fix in walk_actions(program.text):
        behaviour.check_kept_by(apply_checked_edits(program.text, fix.edits), fix.is_assumed)


@pytest.mark.parametrize("seed", range(200, 206))
def test_an_op_has_a_hint_exactly_when_it_has_a_fix(seed):
    analysis = Analysis(Document(generate_program(seed).text))
    for op in analysis.document.sections[0].walk_ops():
        hint = get_suggestion(analysis, op) if is_candidate(op) else None
        offered = compute_actions(analysis, Span(op.start, op.start))
        titles = [fix.title for fix in offered if not fix.is_refactoring]
        assert titles[:1] == ([hint.title] if hint else [])


@pytest.mark.parametrize("is_generic", [False, True])
def test_fixed_programs_verify(is_generic):
    tool = require_program("mlir-opt-22")
    text = SEPARATOR.join(
        generate_program(seed, DIALECTS - {"util"}).text for seed in range(300, 310)
    )
    text = SEPARATOR.join([text, *(generate_index_code(seed).text for seed in range(20, 35))])
    if is_generic:
        text = convert_to_generic_form(tool, text)
    result = fix_all(text)
    assert result.count > 50
    assert get_verifier_error(tool, result.text) == ""
    assert not (is_generic and re.search(r"= (arith|affine|index)\.", result.text))


def test_dims_and_symbols_stay_valid():
    tool = require_program("mlir-opt-22")
    valid = filter_accepted(tool, generate_nests(seed=0, count=300))
    assert len(valid) > 50
    results = [fix_all(text).text for text in valid]
    results += [
        apply_checked_edits(text, fix.edits) for text in valid[:40] for fix in walk_actions(text)
    ]
    assert get_verifier_error(tool, SEPARATOR.join(results)) == ""


@pytest.mark.parametrize("is_generic", [False, True])
def test_fixes_are_independent_of_formatting_and_comments(is_generic):
    tool = require_program("mlir-opt-22")
    texts = filter_accepted(tool, generate_nests(seed=1, count=100))
    texts += [generate_program(seed, DIALECTS - {"util"}).text for seed in range(400, 404)]
    texts += [generate_index_code(seed).text for seed in range(40, 46)]
    plain = SEPARATOR.join(texts)
    if is_generic:
        plain = convert_to_generic_form(tool, plain)
    strewn = insert_comments(plain, random.Random(0))
    result = run_fix_all(strewn)
    assert Counter(re.findall(r"// note \d+", result)) == Counter(
        re.findall(r"// note \d+", strewn)
    )
    assert convert_to_generic_form(tool, result) == convert_to_generic_form(
        tool, fix_all(plain).text
    )


def insert_comments(text, rng):
    """Breaks lines after commas, brackets and operators, each time with a comment of its own."""
    numbers = count()
    text = re.sub(r" +// .*", "", text)

    def break_line(token):
        is_chosen = rng.random() < 0.15
        return (
            f"{token[0]} // note {next(numbers)}: %v1, #map)\n            "
            if is_chosen
            else token[0]
        )

    return re.sub(
        r"[,(\[](?! ?%\w+ =)| [-+*] | mod |\)>|(?<=[^-])$", break_line, text, flags=re.MULTILINE
    )


def convert_to_generic_form(tool, text):
    command = [tool, "--split-input-file", "--mlir-print-op-generic"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def filter_accepted(tool, texts):
    """Return the `texts` that `tool` accepts."""
    numbered = SEPARATOR.join(text.replace("@f", f"@f{n}") for n, text in enumerate(texts))
    run = subprocess.run(
        [tool, "--split-input-file"], input=numbered, capture_output=True, text=True
    )
    return [texts[int(number)] for number in re.findall(r"@f(\d+)", run.stdout)]
