// Every modelled op of IREE, in custom form.
#layout = #hal.pipeline.layout<constants = 2, bindings = []>

util.func private @tied(%t: tensor<4xf32>) -> %t {
  util.return %t : tensor<4xf32>
}

util.func public @hints(%a: index, %b: i32, %view: !hal.buffer_view, %t: tensor<4xf32>) -> index {
  %0:2 = util.assume.int
      %a<udiv = 4, umin = 1, umax = 64>,
      %b[<udiv = 8>, <umin = 0, umax = 0>]
    : index, i32
  %1 = util.assume.int %a[<umax = -1>] : index
  %2 = util.align %a, %1 : index
  %3:2 = util.optimization_barrier %a, %b : index, i32
  %4 = util.call @tied(%t) : (tensor<4xf32>) -> %t
  %5 = hal.interface.workgroup.id[0] upper_bound 8 : index
  %6 = hal.interface.workgroup.count[1] : index
  %7 = hal.interface.workgroup.size[2] : index
  %8 = hal.interface.constant.load layout(#layout) ordinal(1) alignment(16)
      values([16 : index, 48 : index]) : index
  %9 = hal.buffer_view.dim<%view : !hal.buffer_view>[1] : index
  %10 = hal.buffer_view.rank<%view : !hal.buffer_view> : index
  %11 = iree_tensor_ext.dispatch.workload.ordinal %a, 3 : index
  %12 = flow.dispatch.workgroup.id[0] : index
  %13 = stream.dispatch.workgroup.count[1] : index
  util.return %2 : index
}
