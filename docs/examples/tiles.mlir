// Two tiled loops over one buffer. Every row tile is full; the last column tile may not be.
#row_tile = affine_map<(d0)[s0] -> (s0 - d0, 16)>
#col_tile = affine_map<(d0)[s0] -> (s0 - d0, 8)>

func.func @tiles(%m: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %rows = affine.apply affine_map<()[s0] -> (s0 * 64)>()[%m]
  %cols = affine.apply affine_map<()[s0] -> (s0 * 4)>()[%n]
  scf.for %i = %c0 to %rows step %c16 {
    %height = affine.min #row_tile(%i)[%rows]
    scf.for %j = %c0 to %cols step %c8 {
      %width = affine.min #col_tile(%j)[%cols]
      %offset = affine.apply affine_map<(d0, d1) -> (d0 * 1024 + d1)>(%i, %j)
      func.call @copy(%offset, %height, %width) : (index, index, index) -> ()
    }
  }
  return
}

func.func private @copy(index, index, index)
