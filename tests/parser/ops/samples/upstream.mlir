// Every modelled op that MLIR itself has, in custom form.
#tile = affine_map<(d0)[s0] -> (s0 - d0, 16)>
#inside = affine_set<(d0)[s0] : (d0 >= 0, d0 <= s0)>
!row = vector<4xi32>

func.func private @declared(i32, index {a.b}) -> (i32 {a.c}, index)

func.func @arith(%a: i32, %b: i32 {tt.divisibility = 16 : i32}, %n: index, %v: !row, %c: i1) {
  %0 = arith.constant 255 : i8
  %1 = arith.constant -0x10 : index
  %2 = arith.constant true
  %3 = arith.constant {note} dense<[[1, 2], [3, -4]]> : tensor<2x2xi32>
  %4 = arith.constant dense<7> : !row
  %5 = arith.constant 1.5e-03 : f32
  %6 = arith.addi %a, %b overflow<nsw, nuw> {note = "x : y"} : i32
  %7 = arith.subi %a, %b overflow<none> : i32
  %8 = arith.muli %a, %b : i32
  %9 = arith.shli %a, %b overflow<nuw> : i32
  %10 = arith.shrsi %a, %b exact : i32
  %11 = arith.shrui %a, %b : i32
  %12 = arith.andi %a, %b : i32
  %13 = arith.ori %a, %b : i32
  %14 = arith.xori %v, %v : !row
  %15 = arith.divsi %a, %b exact : i32
  %16 = arith.divui %a, %b : i32
  %17 = arith.floordivsi %a, %b : i32
  %18 = arith.ceildivsi %a, %b : i32
  %19 = arith.ceildivui %a, %b : i32
  %20 = arith.remsi %a, %b : i32
  %21 = arith.remui %a, %b : i32
  %22 = arith.minsi %a, %b : i32
  %23 = arith.maxsi %a, %b : i32
  %24 = arith.minui %a, %b : i32
  %25 = arith.maxui %a, %b : i32
  %26 = arith.extsi %a : i32 to i64
  %27 = arith.extui %a : i32 to i64
  %28 = arith.trunci %a overflow<nsw> : i32 to i8
  %29 = arith.index_cast %a : i32 to index
  %30 = arith.index_castui %n : index to i32
  %sum, %carry = arith.addui_extended %a, %b : i32, i1
  %31:2 = arith.mulsi_extended %a, %b : i32
  %32:2 = arith.mului_extended %31#1, %31#0 : i32
  %33 = arith.cmpi uge, %4, %v : vector<4xi32>
  %34 = arith.select %c, %a, %b : i32
  %35 = arith.select %33, %v, %4 : vector<4xi1>, !row
  %36 = math.absi %a : i32
  %37 = math.ctpop %a : i32
  %38 = math.ctlz %a : i32
  %39 = math.cttz %a : i32
  %40:2 = call @declared(%a, %n) : (i32, index) -> (i32, index)
  return
}

func.func @index(%a: index, %b: index) -> index {
  %0 = index.constant -4
  %1 = index.bool.constant true
  %2 = index.add %a, %b
  %3 = index.sub %a, %b {note}
  %4 = index.mul %a, %b
  %5 = index.divs %a, %b
  %6 = index.divu %a, %b
  %7 = index.ceildivs %a, %b
  %8 = index.ceildivu %a, %b
  %9 = index.floordivs %a, %b
  %10 = index.rems %a, %b
  %11 = index.remu %a, %b
  %12 = index.mins %a, %b
  %13 = index.minu %a, %b
  %14 = index.maxs %a, %b
  %15 = index.maxu %a, %b
  %16 = index.shl %a, %b
  %17 = index.shrs %a, %b
  %18 = index.shru %a, %b
  %19 = index.and %a, %b
  %20 = index.or %a, %b
  %21 = index.xor %a, %b
  %22 = index.casts %a : index to i32
  %23 = index.castu %22 : i32 to index
  %24 = index.cmp ult(%a, %b)
  %25 = index.sizeof
  func.return %25 : index
}

func.func @affine(%a: index, %n: index, %m: memref<8x?xf32>, %x: f32) {
  %0 = affine.apply affine_map<(d0)[s0] -> (d0 * 4 + s0)>(%a)[%n]
  %1 = affine.min #tile(%a)[%n] {note}
  %2 = affine.max affine_map<() -> (1, 2)>()
  affine.for %i = -4 to %n {
    %v = affine.load %m[symbol(%n) + %i * 2, %i + %a] : memref<8x?xf32>
    affine.store %v, %m[%i, 3] : memref<8x?xf32>
    %w = affine.vector_load %m[%i, %i] : memref<8x?xf32>, vector<4xf32>
    affine.vector_store %w, %m[0, symbol(%n)] : memref<8x?xf32>, vector<4xf32>
    affine.prefetch %m[%i, 0], read, locality<3>, data : memref<8x?xf32>
  }
  %3 = affine.for %i = max #tile(%a)[%n] to min #tile(%n)[%a] step 2 iter_args(%s = %x) -> f32 {
    affine.yield %s : f32
  } {note}
  affine.parallel (%i, %j) = (max(%a, 0), 0) to (min(symbol(%n), %a + 9), 8) step (2, 4) {
  }
  %4 = affine.parallel (%i, %j) = (0, 0) to (4, 4) reduce ("addf") -> f32 {
    affine.yield %x : f32
  }
  %5 = affine.if #inside(%a)[%n] -> index {
    affine.yield %a : index
  } else {
    affine.yield %n : index
  }
  %6:3 = affine.delinearize_index %a into (%n, 8) : index, index, index
  %7 = affine.linearize_index disjoint [%6#0, %6#2] by (4, %n) : index
  %8 = affine.linearize_index [%a, %n] by (8) : index
  return
}

func.func @scf(%a: index, %n: index, %k: i32, %c: i1, %t: tensor<?xf32>) {
  %0:2 = scf.for unsigned %i = %k to %k step %k iter_args(%x = %a, %y = %c) -> (index, i1) : i32 {
    scf.yield %x, %y : index, i1
  }
  scf.forall (%i, %j) in (%n, 4) {
  } {mapping = [#gpu.block<x>, #gpu.block<y>]}
  %1 = scf.forall (%i) = (%a) to (64) step (%n) shared_outs(%o = %t) -> (tensor<?xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %t into %o[%i] [%n] [1] : tensor<?xf32> into tensor<?xf32>
    }
  }
  %2 = scf.parallel (%i) = (%a) to (%n) step (%n) init (%k) -> i32 {
    scf.reduce(%k : i32) {
    ^bb0(%l: i32, %r: i32):
      scf.reduce.return %l : i32
    }
  }
  %3 = scf.if %c -> index {
    scf.yield %a : index
  } else {
    scf.yield %n : index
  }
  %4 = scf.execute_region -> i32 {
    scf.yield %k : i32
  }
  %5 = scf.while (%x = %a) : (index) -> i32 {
    scf.condition(%c) %k : i32
  } do {
  ^bb0(%y: i32):
    scf.yield %n : index
  } attributes {note}
  %6 = scf.index_switch %a -> index
  case 2 {
    scf.yield %a : index
  }
  case -5 {
    scf.yield %a : index
  }
  default {
    scf.yield %n : index
  }
  return
}

func.func @branches(%k: i32, %j: i32, %c: i1) {
  cf.assert %c, "must hold"
  cf.cond_br %c, ^one(%k : i32), ^two(%j, %c : i32, i1)
^one(%x: i32):
  cf.switch %x : i32, [default: ^one(%j : i32), 4: ^two(%k, %c : i32, i1), -1: ^end]
^two(%y: i32, %z: i1):
  cf.br ^one(%y : i32)
^end:
  return
}

func.func @shaped(%i: index, %k: i32, %t: tensor<8x?xi32>, %m: memref<8x?xi32>, %p: vector<4xi1>) {
  %0 = tensor.dim %t, %i : tensor<8x?xi32>
  %1 = tensor.rank %t : tensor<8x?xi32>
  %2 = tensor.cast %t : tensor<8x?xi32> to tensor<?x?xi32>
  %3 = tensor.empty(%i) : tensor<?x4xi32>
  %4 = tensor.splat %k[%i] : tensor<?xi32>
  %5 = tensor.from_elements %k, %k : tensor<2xi32>
  %6 = tensor.extract %t[%i, %0] : tensor<8x?xi32>
  %7 = tensor.insert %k into %t[%i, %0] : tensor<8x?xi32>
  %8 = tensor.extract_slice %t[0, %i] [4, %0] [2, %1] : tensor<8x?xi32> to tensor<4x?xi32>
  %9 = tensor.insert_slice %8 into %t[%i, 0] [4, %0] [1, 1] : tensor<4x?xi32> into tensor<8x?xi32>
  %10 = memref.dim %m, %i : memref<8x?xi32>
  %11 = memref.rank %m : memref<8x?xi32>
  %12 = memref.cast %m : memref<8x?xi32> to memref<*xi32>
  %13 = memref.alloc(%i)[%0] {alignment = 64} : memref<?xi32, strided<[1], offset: ?>>
  %14 = memref.alloca() : memref<vector<4xi32>, #gpu.address_space<private>>
  %15 = memref.load %14[] : memref<vector<4xi32>, #gpu.address_space<private>>
  memref.store %k, %m[%i, %0] : memref<8x?xi32>
  %16 = memref.subview %m[0, 0] [1, %i] [1, 1] : memref<8x?xi32> to memref<?xi32, strided<[1]>>
  %17 = tensor.generate %i {
  ^bb0(%j: index):
    tensor.yield %k : i32
  } : tensor<?xi32>
  %18 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]}
      outs(%17 : tensor<?xi32>) {
  ^bb0(%out: i32):
    %j = linalg.index 0 : index
    linalg.yield %out : i32
  } -> tensor<?xi32>

  %20 = vector.broadcast %k : i32 to vector<2x4xi32>
  %21 = vector.step : vector<4xindex>
  %22 = vector.vscale
  %23 = vector.from_elements %k, %k : vector<2xi32>
  %24 = vector.extract %20[%i] : vector<4xi32> from vector<2x4xi32>
  %25 = vector.insert %k, %20[1, %i] : i32 into vector<2x4xi32>
  %26 = vector.shape_cast %20 : vector<2x4xi32> to vector<8xi32>
  %27 = vector.transpose %20, [1, 0] : vector<2x4xi32> to vector<4x2xi32>
  %28 = vector.shuffle %24, %23 [0, 5, 1] : vector<4xi32>, vector<2xi32>
  %29 = vector.extract_strided_slice %26 {offsets = [2], sizes = [4], strides = [1]}
      : vector<8xi32> to vector<4xi32>
  %30 = vector.load %m[%i, %0] : memref<8x?xi32>, vector<4xi32>
  vector.store %30, %m[%i, %0] : memref<8x?xi32>, vector<4xi32>
  %31 = vector.transfer_read %t[%i, %0], %k, %p {in_bounds = [true]} : tensor<8x?xi32>, !row
  %32 = vector.transfer_write %31, %t[%i, %0] : !row, tensor<8x?xi32>
  vector.transfer_write %31, %m[%i, %0], %p : !row, memref<8x?xi32>
  return
}

func.func @launch(%a: index, %b: index, %k: i32) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %a, %gy = %b, %gz = %a)
      threads(%tx, %ty, %tz) in (%sx = %b, %sy = %b, %sz = %a)
      dynamic_shared_memory_size %k workgroup(%shared: memref<4xf32, 3>) {
    gpu.terminator
  }
  %token = gpu.launch async clusters(%cx, %cy, %cz) in (%nx = %a, %ny = %a, %nz = %b)
      blocks(%bx, %by, %bz) in (%gx = %a, %gy = %b, %gz = %a)
      threads(%tx, %ty, %tz) in (%sx = %b, %sy = %b, %sz = %a) {
    gpu.terminator
  }
  return
}

gpu.module @kernels {
  gpu.func @ids(%a: index) workgroup(%shared: memref<4xf32, 3>) kernel
      attributes {known_block_size = array<i32: 64, 2, 1>} {
    %0 = gpu.thread_id x upper_bound 64
    %1 = gpu.block_id y
    %2 = gpu.block_dim z
    %3 = gpu.grid_dim x
    %4 = gpu.global_id x
    %5 = gpu.lane_id upper_bound 32
    %6 = gpu.subgroup_id upper_bound 4 : index
    %7 = gpu.subgroup_size : index
    %8 = gpu.num_subgroups : index
    %9 = gpu.cluster_id x
    %10 = nvvm.read.ptx.sreg.tid.x range <i32, 0, 64> : i32
    %11 = rocdl.workitem.id.y : i32
    gpu.return
  }
}

llvm.func internal @lowered(%a: i32, %b: i32 {llvm.noundef}, %c: i1) -> i32 {
  %0 = llvm.mlir.constant(4 : index) : i64
  %1 = llvm.mlir.constant(dense<[1, -2]> : vector<2xi32>) : vector<2xi32>
  %2 = llvm.add %a, %b overflow<nsw> : i32
  %3 = llvm.sub %a, %b overflow<nuw> : i32
  %4 = llvm.mul %a, %b overflow<nsw, nuw> : i32
  %5 = llvm.sdiv exact %a, %b : i32
  %6 = llvm.udiv %a, %b : i32
  %7 = llvm.srem %a, %b : i32
  %8 = llvm.urem %a, %b : i32
  %9 = llvm.and %a, %b : i32
  %10 = llvm.or disjoint %a, %b : i32
  %11 = llvm.xor %a, %b : i32
  %12 = llvm.shl %a, %b : i32
  %13 = llvm.lshr exact %a, %b : i32
  %14 = llvm.ashr %a, %b : i32
  %15 = llvm.sext %a : i32 to i64
  %16 = llvm.zext nneg %a : i32 to i64
  %17 = llvm.trunc %a overflow<nuw> : i32 to i8
  %18 = llvm.icmp "ule" %a, %b : i32
  %19 = llvm.select %c, %a, %b : i1, i32
  %20 = llvm.freeze %a : i32
  %21 = llvm.intr.smin(%a, %b) : (i32, i32) -> i32
  %22 = llvm.intr.umax(%a, %b) : (i32, i32) -> i32
  %23 = llvm.intr.ctpop(%a) : (i32) -> i32
  %24 = llvm.call @lowered(%a, %b, %c) : (i32, i32, i1) -> i32
  llvm.intr.assume %c : i1
  llvm.cond_br %c, ^one(%a : i32), ^two
^one(%x: i32):
  llvm.switch %x : i32, ^two [1: ^one(%b : i32), 2: ^two]
^two:
  llvm.br ^end
^end:
  llvm.return %a : i32
}
