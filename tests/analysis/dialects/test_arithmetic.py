from tests.analysis.assertions import check_body


def test_possible_overflow_keeps_only_the_power_of_two_divisor():
    check_body("""
        %a = arith.muli %n, %c12 : index  // %a is ×4; %a is assumed ×12
        %b = arith.muli %n, %c12 overflow<nsw> : index  // %b is ×12
        %k = arith.constant 12 : i32
        %w = arith.muli %x, %k : i32  // %w is ×4; %w is assumed ×4
    """)


def test_a_range_that_excludes_wrap_proves_the_whole_divisor():
    check_body("""
        %small = arith.remui %n, %c8 : index  // %small is 0..7
        %a = index.mul %small, %c12  // %a is ×12 0..84
        %b = index.add %a, %c3  // %b is ×12+3 3..87
    """)


def test_definite_overflow_wraps_in_assumed_facts():
    check_body("""
        %max = arith.constant 9223372036854775807 : index
        %a = arith.addi %max, %c1 : index  // %a is assumed -9223372036854775808
    """)


def test_index_width_determines_overflow():
    body = """
        %big = arith.constant 1073741824 : index
        %a = arith.muli %big, %c4 : index  // %a is {}
        %w = index.sizeof  // %w is {}
    """
    check_body(body.format(2**32, 64))
    check_body(body.format(0, 32), index_width=32)


def test_casts():
    check_body("""
        %byte = arith.trunci %x : i32 to i8  // %byte is unknown
        %u = arith.extui %byte : i8 to i32  // %u is 0..255
        %s = arith.index_cast %byte : i8 to index  // %s is -128..127
        %true = arith.constant true
        %t = arith.index_cast %true : i1 to index  // %t is -1
    """)


def test_extended_ops_have_a_low_and_a_high_result():
    check_body("""
        %a = arith.constant 200 : i8
        %sum, %carry = arith.addui_extended %a, %a : i8, i1  // %sum is -112; %carry is -1
        %low, %high = arith.mului_extended %a, %a : i8  // %low is 64; %high is -100
    """)


def test_a_select_on_a_comparison_of_its_arms_is_a_min_or_max():
    check_body("""
        %less = arith.cmpi slt, %n, %c16 : index
        %min = arith.select %less, %n, %c16 : index  // %min is ..16
        %max = arith.select %less, %c16, %n : index  // %max is 16..
    """)


def test_a_select_narrows_its_arms():
    check_body("""
        %less = arith.cmpi ult, %n, %c16 : index
        %r = arith.select %less, %n, %c0 : index  // %r is 0..15
    """)


def test_terms_cancel_across_ops():
    check_body("""
        %d = util.assume.int %n<umax = 1000> : index
        %rest = arith.remui %d, %c12 : index
        %whole = arith.subi %d, %rest : index  // %whole is ×12 0..996
        %zero = arith.subi %n, %n : index  // %zero is 0
    """)


def test_llvm_ops():
    check_body("""
        %four = llvm.mlir.constant(4 : i32) : i32
        %a = llvm.shl %x, %four : i32  // %a is ×16
        %b = llvm.or disjoint %a, %four : i32  // %b is ×16+4
        %r = llvm.urem %b, %four : i32  // %r is 0
        %e = llvm.icmp "eq" %r, %four : i32  // %e is 0
        %f = llvm.freeze %a : i32  // %f is unknown
    """)


def test_facts_hold_for_each_element():
    check_body("""
        %lane = vector.step : vector<8xindex>  // %lane is 0..7
        %four = vector.broadcast %c4 : index to vector<8xindex>  // %four is 4
        %off = arith.muli %lane, %four : vector<8xindex>  // %off is ×4 0..28
        %one = vector.extract %off[3] : index from vector<8xindex>  // %one is ×4 0..28
        %table = arith.constant dense<[8, 24, 40]> : tensor<3xi32>
        %entry = tensor.extract %table[%n] : tensor<3xi32>  // %entry is ×16+8 8..40
    """)


def test_two_elements_of_one_vector_are_not_the_same_value():
    check_body("""
        %lane = vector.step : vector<8xindex>
        %a = vector.extract %lane[%n] : index from vector<8xindex>
        %b = vector.extract %lane[%m] : index from vector<8xindex>
        %d = arith.subi %a, %b : index  // %d is -7..7
    """)


def test_operand_of_mismatched_type_is_unknown():
    check_body("""
        %a = arith.addi %c4, %c8 : i32  // %a is unknown
    """)


def test_a_value_that_is_its_own_operand_is_unknown():
    check_body("""
        "graph.region"() ({
          %a = arith.addi %a, %c4 : index  // %a is unknown
          %b = arith.muli %a, %c4 : index  // %b is ×4
        }) : () -> ()
    """)
