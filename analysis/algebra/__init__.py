"""The linear normal form of affine expressions, with its simplifier and prover."""
