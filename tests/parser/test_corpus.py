from benchmarks.corpus_errors import iterate_clean_files
from mlir_lens.parser import Document

from .checks import collect_errors

# Invalid on purpose. xDSL's tests state their errors in FileCheck lines or in Python, so they have
# no `expected-error`.
KNOWN_INVALID_FILES = {
    "xdsl/tests/filecheck/dialects/func/func_invalid.mlir",
    "xdsl/tests/filecheck/dialects/riscv_scf/verification.mlir",
    "xdsl/tests/filecheck/dialects/tensor/invalid_ops.mlir",
    "xdsl/tests/filecheck/dialects/x86_scf/x86_scf_invalid.mlir",
    "xdsl/tests/filecheck/parser-printer/graph_region.mlir",
    "xdsl/tests/filecheck/parser-printer/invalid_metadata.mlir",
    "xdsl/tests/xdsl_opt/incomplete_program.mlir",
    "xdsl/tests/xdsl_opt/incomplete_program_residual.mlir",
}


def test_only_known_invalid_files_have_errors(corpus):
    has_error = {
        path.relative_to(corpus).as_posix(): bool(collect_errors(Document(text)))
        for path, text in iterate_clean_files(corpus)
    }
    assert has_error
    assert set(filter(has_error.get, has_error)) == KNOWN_INVALID_FILES & has_error.keys()
