gpu.module @kernels {
  gpu.func @copy_row(%row: index) kernel {
    %buffer = memref.alloc() {alignment = 64} : memref<32x100xf32, 3>
    %thread = gpu.thread_id x upper_bound 12
    %column = affine.apply affine_map<()[s0] -> (s0 * 8)>()[%thread]
    %v = vector.load %buffer[%row, %column] : memref<32x100xf32, 3>, vector<8xf32>
    %c0 = arith.constant 0 : index
    vector.store %v, %buffer[%c0, %column] : memref<32x100xf32, 3>, vector<8xf32>
    gpu.return
  }
}
