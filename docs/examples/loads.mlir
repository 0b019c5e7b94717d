// Is the tile full? Is the mask needed? Is the load aligned?
func.func @print_rows(%pad: vector<8xf32>) {
  %buffer = memref.alloc() {alignment = 64} : memref<64x100xf32>
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 96 step 8 {
      %size = affine.min affine_map<(d0) -> (96 - d0, 8)>(%j)
      %mask = vector.create_mask %size : vector<8xi1>
      %v = vector.maskedload %buffer[%i, %j], %mask, %pad
          : memref<64x100xf32>, vector<8xi1>, vector<8xf32> into vector<8xf32>
      vector.print %v : vector<8xf32>
    }
  }
  return
}
