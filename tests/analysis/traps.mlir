// Programs that tempt an analysis into a false fact. Each `@f` is run on a grid of arguments.

// A negative bound is no multiple of the step, though its unsigned reading is.
func.func @f(%n: index) {
  %c-1 = arith.constant -1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c-1 to %n step %c3 {
    %r = arith.remui %i, %c3 : index
  }
  affine.for %j = -4 to 9 step 6 {
    %r = affine.apply affine_map<(d0) -> (d0 mod 6)>(%j)
  }
  return
}

// -----
// `udiv` speaks of the unsigned reading, and 3 divides 2^64 - 1.
func.func @f(%x: index) {
  %c-1 = arith.constant -1 : index
  %c-3 = arith.constant -3 : index
  %c3 = arith.constant 3 : index
  %a = util.assume.int %x<udiv = 3> : index
  %less = arith.addi %a, %c-1 : index
  %product = arith.muli %a, %c-3 : index
  %quotient = arith.divui %product, %c3 : index
  %rest = affine.apply affine_map<(d0) -> (d0 mod 3)>(%a)
  return
}

// -----
// Rows are alternatives, and a key that one lacks is lost.
func.func @f(%x: index, %y: i8) {
  %r:2 = util.assume.int %x[<umin = 16, udiv = 16>, <umax = 3>], %y<umin = 100, umax = 200> : index, i8
  %z = util.assume.int %x[<umin = 0, umax = 0>, <umin = 1, umax = -1>] : index
  return
}

// -----
// Two lanes of a vector share a fact, not a value.
func.func @f(%x: index) {
  %c0 = arith.constant 0 : index
  %lanes = vector.step : vector<4xindex>
  %a = vector.extract %lanes[0] : index from vector<4xindex>
  %b = vector.extract %lanes[3] : index from vector<4xindex>
  %gap = arith.subi %b, %a : index
  %first = arith.cmpi eq, %a, %c0 : index
  scf.if %first {
    %c = vector.extract %lanes[2] : index from vector<4xindex>
    %moved = vector.insert %c, %lanes[1] : index into vector<4xindex>
    %shift = arith.subi %moved, %lanes : vector<4xindex>
  }
  return
}

// -----
// A carried value holds the last trip's induction variable, not this one's.
func.func @f(%n: i8) {
  %c0 = arith.constant 0 : i8
  %c5 = arith.constant 5 : i8
  %r:2 = scf.for %i = %c0 to %n step %c5 iter_args(%last = %c0, %older = %n) -> (i8, i8) : i8 {
    %gap = arith.subi %i, %last : i8
    %early = arith.cmpi slt, %i, %c5 : i8
    scf.if %early {
      vector.print %older : i8
    }
    scf.yield %i, %last : i8, i8
  }
  return
}

// -----
// Running totals that wrap, double, change sign, or take another loop's steps.
func.func @f(%n: i8) {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %c9 = arith.constant 9 : i8
  %c30 = arith.constant 30 : i8
  %r:4 = scf.for %i = %c0 to %c9 step %c1 iter_args(%a = %c0, %b = %c1, %c = %c1, %d = %c0) -> (i8, i8, i8, i8) : i8 {
    %wraps = arith.addi %a, %c30 : i8
    %doubles = arith.addi %b, %b : i8
    %flips = arith.subi %c9, %c : i8
    %inner = scf.for %j = %c0 to %i step %c1 iter_args(%e = %c1) -> (i8) : i8 {
      %other = arith.addi %d, %c1 : i8
      scf.yield %other : i8
    }
    scf.yield %wraps, %doubles, %flips, %inner : i8, i8, i8, i8
  }
  return
}

// -----
// Each call has its own values: neither a guard nor a difference carries over to another.
func.func private @same(%x: i8) -> i8 {
  return %x : i8
}
func.func private @down(%x: i8) -> i8 {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %more = arith.cmpi sgt, %x, %c0 : i8
  %r = scf.if %more -> i8 {
    %less = arith.subi %x, %c1 : i8
    %inner = func.call @down(%less) : (i8) -> i8
    %gap = arith.subi %x, %inner : i8
    scf.yield %gap : i8
  } else {
    scf.yield %x : i8
  }
  return %r : i8
}
func.func @f(%x: i8, %y: i8) {
  %a = func.call @same(%x) : (i8) -> i8
  %b = func.call @same(%y) : (i8) -> i8
  %gap = arith.subi %a, %b : i8
  %c = func.call @down(%x) : (i8) -> i8
  return
}

// -----
// Both edges of a branch, or several cases of a switch, reach one block.
func.func @f(%x: i8) {
  %c4 = arith.constant 4 : i8
  %small = arith.cmpi ult, %x, %c4 : i8
  cf.cond_br %small, ^both, ^both
^both:
  vector.print %x : i8
  cf.switch %x : i8, [default: ^rest(%x : i8), 1: ^cases, -1: ^cases, 3: ^rest(%c4 : i8)]
^cases:
  vector.print %x : i8
  cf.br ^rest(%x : i8)
^rest(%y: i8):
  %gap = arith.subi %x, %y : i8
  return
}

// -----
// An assertion says nothing before it, outside its region, or after a loop that never ran.
func.func @f(%x: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %small = arith.cmpi ult, %x, %c16 : index
  vector.print %x : index
  scf.for %i = %c0 to %n step %c16 {
    vector.print %x : index
    cf.assert %small, "too large"
  }
  %rest = arith.remui %x, %c16 : index
  cf.cond_br %small, ^checked, ^end
^checked:
  llvm.intr.assume %small : i1
  cf.br ^end
^end:
  vector.print %x : index
  return
}

// -----
// A difference that wraps says nothing about order, and an unsigned order is not a signed one.
func.func @f(%x: i8, %y: i8) {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %next = arith.addi %x, %c1 : i8
  %grows = arith.cmpi sgt, %next, %x : i8
  %gap = arith.subi %y, %x : i8
  %ordered = arith.cmpi slt, %x, %y : i8
  scf.if %ordered {
    %positive = arith.cmpi sgt, %gap, %c0 : i8
    %least = arith.minui %x, %y : i8
  }
  %below = arith.cmpi ult, %x, %y : i8
  scf.if %below {
    %least = arith.minsi %x, %y : i8
    %wide = arith.subi %y, %x : i8
  }
  scf.for unsigned %i = %x to %y step %c1 : i8 {
    %inside = arith.cmpi slt, %i, %y : i8
  }
  return
}

// -----
// A guard on a truncation, a remainder or a mask leaves the other bits free.
func.func @f(%x: i32) {
  %c0 = arith.constant 0 : i32
  %c-3 = arith.constant -3 : i32
  %c6 = arith.constant 6 : i32
  %low = arith.trunci %x : i32 to i1
  scf.if %low {
    vector.print %x : i32
  } else {
    vector.print %x : i32
  }
  %rest = arith.remui %x, %c-3 : i32
  %masked = arith.andi %x, %c6 : i32
  %sixth = arith.remui %x, %c6 : i32
  %a = arith.cmpi eq, %rest, %c0 : i32
  %b = arith.cmpi eq, %masked, %c0 : i32
  %c = arith.cmpi eq, %sixth, %c0 : i32
  %p = arith.select %a, %x, %c0 : i32
  %q = arith.select %b, %x, %c0 : i32
  %r = arith.select %c, %x, %c0 : i32
  return
}

// -----
// As a signed number, `true` is -1.
func.func @f(%x: i1, %y: i1) {
  %true = arith.constant true
  %wide = arith.index_cast %true : i1 to index
  %sum = arith.addi %x, %y : i1
  %least = arith.minsi %x, %true : i1
  %less = arith.cmpi slt, %x, %y : i1
  scf.if %less {
    %a = arith.extsi %x : i1 to i8
    %b = arith.extui %y : i1 to i8
  }
  return
}

// -----
// Tiles that are not all full: the start, the step or a wrap of the extent spoils them.
func.func @f(%x: index, %start: index) {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  %c12 = arith.constant 12 : index
  %n = arith.muli %x, %c12 : index
  scf.for %i = %start to %n step %c12 {
    %size = affine.min affine_map<(d0)[s0] -> (s0 - d0, 12)>(%i)[%n]
  }
  scf.for %i = %c0 to %n step %c6 {
    %size = affine.min affine_map<(d0)[s0] -> (s0 - d0, 12)>(%i)[%n]
  }
  scf.for %i = %c0 to %n step %c12 {
    %size = affine.min affine_map<(d0)[s0] -> (s0 - d0, 12)>(%i)[%n]
  }
  return
}

// -----
// A divisor is positive only where the division runs.
func.func @f(%x: index, %s: index) {
  %c0 = arith.constant 0 : index
  %positive = arith.cmpi sgt, %s, %c0 : index
  %r = scf.if %positive -> index {
    %q = affine.apply affine_map<()[s0] -> ((s0 floordiv 2 + (s0 * 3) floordiv 2) floordiv s0)>()[%s]
    %m = affine.apply affine_map<(d0)[s0] -> (d0 mod s0)>(%x)[%s]
    scf.yield %m : index
  } else {
    scf.yield %s : index
  }
  %less = arith.cmpi slt, %r, %s : index
  %quotient = arith.divsi %x, %s : index
  %back = arith.muli %quotient, %s : index
  %rest = arith.subi %x, %back : index
  return
}

// -----
// The else arm knows only that some constraint fails, and a leading basis element is a hint.
func.func @f(%x: index, %y: index) {
  affine.if affine_set<(d0, d1) : (d0 >= 0, d1 - d0 >= 0, d1 mod 2 == 0)>(%x, %y) {
    %gap = affine.apply affine_map<(d0, d1) -> (d1 - d0)>(%x, %y)
  } else {
    %gap = affine.apply affine_map<(d0, d1) -> (d1 - d0)>(%x, %y)
  }
  %d:2 = affine.delinearize_index %x into (4, 8) : index, index
  %plain = affine.linearize_index [%x, %y] by (4, 8) : index
  %packed = affine.linearize_index disjoint [%x, %y] by (4, 8) : index
  return
}

// -----
// A result of `scf.while` failed the condition, and is not the value that the body saw.
func.func @f(%n: i8) {
  %c0 = arith.constant 0 : i8
  %c100 = arith.constant 100 : i8
  %r:2 = scf.while (%x = %c0, %y = %n) : (i8, i8) -> (i8, i8) {
    %goes = arith.cmpi slt, %x, %n : i8
    scf.condition(%goes) %y, %x : i8, i8
  } do {
  ^bb0(%a: i8, %b: i8):
    %next = arith.addi %b, %c100 : i8
    scf.yield %next, %b : i8, i8
  }
  return
}

// -----
// Constants wider than a machine word, and casts that change the value.
func.func @f(%x: i64) {
  %big = arith.constant 18446744073709551619 : i128
  %c3 = arith.constant 3 : i128
  %rest = arith.remui %big, %c3 : i128
  %wide = arith.extui %x : i64 to i128
  %triple = arith.muli %wide, %c3 : i128
  %back = arith.trunci %triple : i128 to i64
  %low = arith.trunci %x : i64 to i32
  %again = arith.extsi %low : i32 to i64
  %lost = arith.subi %x, %again : i64
  %size = math.absi %x : i64
  return
}
