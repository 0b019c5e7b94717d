func.func @tiles(%count: index) -> index {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  scf.for %i = %c0 to %c64 step %c16 {
    "test.mark"() {by = "é🙂"} : () -> () %size = affine.min affine_map<(d0) -> (64 - d0, 16)>(%i)
    "test.use"(%size) : (index) -> ()
  }
  %lane = affine.apply affine_map<(d0) -> ((d0 mod 35) mod 5)>(%count)
  return %lane : index
}
