"""Triton kernels in common styles, with at most one global access on each line.

A parameter named `*_ptr` points to the element type under test, `*_index_ptr` to `i32`.
"""

import triton
import triton.language as tl


@triton.jit
def compute_softmax(x_ptr, y_ptr, stride, rows, n, BLOCK: tl.constexpr):
    for row in tl.range(tl.program_id(0), rows, tl.num_programs(0)):
        columns = tl.arange(0, BLOCK)
        mask = columns < n
        x = tl.load(x_ptr + row * stride + columns, mask=mask, other=-1e4).to(tl.float32)
        numerator = tl.exp(x - tl.max(x, axis=0))
        tl.store(y_ptr + row * stride + columns, numerator / tl.sum(numerator, axis=0), mask=mask)


@triton.jit
def normalize_rows(x_ptr, weight_ptr, y_ptr, mean_ptr, stride, n, BLOCK: tl.constexpr):
    row = tl.program_id(0).to(tl.int64)
    x_ptr += row * stride
    y_ptr += row * stride
    total = tl.zeros([BLOCK], tl.float32)
    for start in range(0, n, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        total += tl.load(x_ptr + columns, mask=columns < n, other=0).to(tl.float32)
    mean = tl.sum(total, axis=0) / n
    tl.store(mean_ptr + row, mean)
    for start in range(0, n, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        weight = tl.load(weight_ptr + columns, mask=columns < n)
        x = tl.load(x_ptr + columns, mask=columns < n, eviction_policy="evict_first")
        tl.store(y_ptr + columns, (x - mean) * weight, mask=columns < n)


@triton.jit
def multiply_with_bias(a_ptr, b_ptr, bias_ptr, c_ptr, m, n, k, TILE: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)
    inner = tl.arange(0, 32)
    a_ptrs = a_ptr + (rows % m)[:, None] * k + inner[None, :]
    b_ptrs = b_ptr + inner[:, None] * n + (columns % n)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for step in range(tl.cdiv(k, 32)):
        a = tl.load(a_ptrs, mask=inner[None, :] < k - step * 32, other=0)
        b = tl.load(b_ptrs, mask=inner[:, None] < k - step * 32, other=0)
        total += tl.dot(a, b).to(tl.float32)
        a_ptrs += 32
        b_ptrs += 32 * n
    total += tl.load(bias_ptr + columns, mask=columns < n)[None, :]
    mask = (rows[:, None] < m) & (columns[None, :] < n)
    tl.store(c_ptr + rows[:, None] * n + columns[None, :], total, mask=mask)


@triton.jit
def multiply_matrix_vector(a_ptr, x_ptr, y_ptr, m, n, TILE: tl.constexpr):
    rows = tl.program_id(0) * 16 + tl.arange(0, 16)
    total = tl.zeros((16, TILE), tl.float32)
    start = 0
    while start < n:
        columns = start + tl.arange(0, TILE)
        a = tl.load(a_ptr + rows[:, None] * n + columns[None, :], mask=columns[None, :] < n)
        x = tl.load(x_ptr + columns, mask=columns < n)
        total += a * x[None, :]
        start += TILE
    tl.store(y_ptr + rows, tl.sum(total, axis=1), mask=rows < m)


@triton.jit
def scale_tile(x_ptr, row_scale_ptr, column_scale_ptr, y_ptr, m, n, TILE: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)
    mask = (rows[:, None] < m) & (columns[None, :] < n)
    x = tl.load(x_ptr + rows[:, None] * n + columns[None, :], mask=mask)
    x *= tl.load(row_scale_ptr + rows[:, None], mask=rows[:, None] < m)
    x *= tl.load(column_scale_ptr + columns[None, :], mask=columns[None, :] < n)
    tl.store(y_ptr + rows[:, None] * n + columns[None, :], x, mask=mask)


@triton.jit
def gather_rows(table_ptr, row_index_ptr, y_ptr, count, n, TILE: tl.constexpr):
    rows = tl.program_id(0) * 32 + tl.arange(0, 32)
    columns = tl.arange(0, TILE)
    indices = tl.load(row_index_ptr + rows, mask=rows < count, other=0)
    x = tl.load(table_ptr + indices[:, None] * n + columns[None, :], mask=columns[None, :] < n)
    tl.store(y_ptr + rows[:, None] * n + columns[None, :], x, mask=rows[:, None] < count)


@triton.jit
def permute_flat(x_ptr, bias_ptr, scale_ptr, y_ptr, n, BLOCK: tl.constexpr):
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    mask = index < n
    x = tl.load(x_ptr + index % 64 + 768 * (index // 64), mask)
    x += tl.load(bias_ptr + index % 100, mask, eviction_policy="evict_last")
    x *= tl.load(scale_ptr + index // 64 % 12, mask, eviction_policy="evict_last")
    x += tl.load(x_ptr + index % 128 % 32, mask)
    x += tl.load(x_ptr + index % 384, mask & (index % 384 < 192), other=0)
    x += tl.load(bias_ptr + index % 256, index % 256 // 16 < n, other=0)
    tl.store(y_ptr + index, x, mask)


@triton.jit
def apply_stencil(x_ptr, y_ptr, n, BLOCK: tl.constexpr):
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(x_ptr + index - 1, mask=(index >= 1) & (index < n), other=0)
    x += tl.load(x_ptr + index + 4, mask=index + 4 < n, other=0)
    x += tl.load(x_ptr + index - 16, mask=index >= 16, other=0)
    x += tl.load(x_ptr + tl.minimum(index, n - 1))
    x += tl.load(x_ptr + tl.where(index < n, index, index - n))
    x += tl.load(x_ptr + n - 1 - index, mask=n > index)
    x += tl.load(x_ptr + index + 2, mask=index < 1000)
    tl.store(y_ptr + index, x, mask=index < n)


@triton.jit
def copy_strided(x_ptr, y_ptr, row_stride, column_stride, m, n, TILE: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    x = tl.load(x_ptr + rows * row_stride + columns * column_stride, mask=rows < m)
    tl.store(y_ptr + rows + columns * row_stride, x, mask=(rows < m) & (columns < n))


@triton.jit
def swap_pairs(x_ptr, y_ptr, n, BLOCK: tl.constexpr):
    pairs = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    even, odd = tl.split(tl.load(x_ptr + pairs[:, None] * 2 + tl.arange(0, 2)[None, :]))
    even += tl.load(x_ptr + pairs * 2, mask=pairs < n)
    index = tl.program_id(0) * 2 * BLOCK + tl.arange(0, 2 * BLOCK)
    tl.store(y_ptr + index, tl.reshape(tl.join(odd, even), [2 * BLOCK]), mask=index < 2 * n)


@triton.jit
def read_pages(cache_ptr, page_index_ptr, y_ptr, stride, pages, TILE: tl.constexpr):
    tokens, features = tl.arange(0, 16), tl.arange(0, TILE)
    total = tl.zeros((16, TILE), tl.float32)
    for index in range(pages):
        page = tl.load(page_index_ptr + index)
        total += tl.load(cache_ptr + page * stride + tokens[:, None] * TILE + features[None, :])
    tl.store(y_ptr + tl.program_id(0) * stride + features, tl.sum(total, axis=0))


@triton.jit
def accumulate_atomically(x_ptr, y_ptr, count_index_ptr, n, BLOCK: tl.constexpr):
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(x_ptr + index, mask=index < n)
    tl.atomic_add(y_ptr + index, x, mask=index < n, sem="relaxed")
    tl.atomic_add(count_index_ptr + index, 1, mask=index < n)


@triton.jit
def choose_source(x_ptr, z_ptr, y_ptr, split, n, BLOCK: tl.constexpr):
    block = tl.program_id(0)
    if block < split:
        source, first = x_ptr, block * BLOCK
    else:
        source, first = z_ptr + n, (block - split) * BLOCK
    index = first + tl.arange(0, BLOCK)
    x = tl.load(source + index, mask=index < tl.minimum(n, first + BLOCK))
    x += tl.load(x_ptr + n // 2 + index, mask=index < n // 4)
    x += tl.load(x_ptr + n % 64 + index)
    x += tl.load(x_ptr + (n >> 2) + (block << 10) + tl.arange(0, BLOCK))
    tl.store(y_ptr + index, x, mask=block < n)


@triton.jit
def copy_volume(x_ptr, y_ptr, plane_stride, n):
    planes = tl.arange(0, 4)[:, None, None]
    rows = tl.arange(0, 16)[None, :, None]
    columns = tl.arange(0, 32)[None, None, :]
    x = tl.load(x_ptr + planes * plane_stride + rows * n + columns, mask=columns < n)
    tl.store(y_ptr + tl.reshape(tl.arange(0, 2048), [4, 16, 32]), x, mask=rows < n)


@triton.jit
def copy_with_hints(x_ptr, y_ptr, start_index_ptr, stride, n, BLOCK: tl.constexpr):
    """Each access but the first follows one kind of advice."""
    start = tl.load(start_index_ptr + tl.program_id(0))
    index = tl.arange(0, BLOCK)
    x = tl.load(x_ptr + tl.multiple_of(start, 8) + index)
    x += tl.load(x_ptr + tl.multiple_of(tl.program_id(0) * stride, 8) + index)
    x += tl.load(x_ptr + index, mask=index < n // 8 * 8)
    x += tl.load(x_ptr + index, mask=tl.max_constancy(index <= stride, 8))
    x += tl.load(x_ptr + tl.max_contiguous(tl.multiple_of((n + index) & 4095, 8), 8))
    x += tl.load(tl.multiple_of(y_ptr + stride, 16) + index)
    tl.store(y_ptr + index, x)


@triton.jit
def copy_tile_with_hints(x_ptr, y_ptr, stride, n, TILE: tl.constexpr):
    rows, columns = tl.arange(0, TILE)[:, None], tl.arange(0, TILE)[None, :]
    x = tl.load(tl.multiple_of(x_ptr + rows * stride + columns, [1, 16]))
    x += tl.load(y_ptr + rows * TILE + columns, mask=tl.max_constancy(columns < n, [1, 8]))
    x += tl.load(x_ptr + tl.max_contiguous(tl.multiple_of(columns % n, [1, 8]), [1, 8]) + rows * 64)
    tl.store(y_ptr + rows * TILE + columns, x)


@triton.jit
def compute_cross_entropy(x_ptr, label_index_ptr, y_ptr, stride, n, BLOCK: tl.constexpr):
    row = tl.program_id(0).to(tl.int64)
    label = tl.load(label_index_ptr + row)
    target = tl.load(x_ptr + row * stride + label)
    for start in range(0, n, BLOCK):
        columns = start + tl.arange(0, BLOCK).to(tl.int64)
        x = tl.load(x_ptr + row * stride + columns, mask=(columns < n) & (label >= 0), other=0)
        tl.store(
            y_ptr + row * stride + columns, x - target, mask=(columns < n) & (columns != label)
        )


@triton.jit
def convolve_rows(x_ptr, weight_ptr, y_ptr, stride, m, n, TILE: tl.constexpr):
    times = tl.program_id(0) * 16 + tl.arange(0, 16)
    channels = tl.program_id(1) * TILE + tl.arange(0, TILE)
    total = tl.zeros((16, TILE), tl.float32)
    for tap in range(3):
        rows = (times + tap - 1)[:, None]
        mask = (rows >= 0) & (rows < m) & (channels < n)[None, :]
        weight = tl.load(weight_ptr + tap * n + channels, mask=channels < n)
        total += tl.load(x_ptr + rows * stride + channels[None, :], mask=mask) * weight[None, :]
    tl.store(y_ptr + times[:, None] * stride + channels[None, :], total, mask=times[:, None] < m)


@triton.jit
def decode_token(q_ptr, key_ptr, slot_index_ptr, y_ptr, stride, n, TILE: tl.constexpr):
    features = tl.arange(0, TILE)
    q = tl.load(q_ptr + tl.program_id(0) * TILE + features)
    for start in range(0, n, 32):
        tokens = start + tl.arange(0, 32)
        slots = tl.load(slot_index_ptr + tokens, mask=tokens < n, other=0)
        keys = tl.load(key_ptr + slots[:, None] * stride + features[None, :], tokens[:, None] < n)
        tl.store(y_ptr + tokens, tl.sum(q[None, :] * keys, axis=1), mask=tokens < n)


@triton.jit
def reduce_columns(x_ptr, mean_ptr, y_ptr, m, n, TILE: tl.constexpr):
    columns = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    total = tl.zeros((TILE, 8), tl.float32)
    for start in range(0, m, 8):
        rows = start + tl.arange(0, 8)[None, :]
        x = tl.load(x_ptr + columns + n * rows, (rows < m) & (columns < n), other=0)
        total += x - tl.load(mean_ptr + rows, rows < m, other=0)
    tl.store(y_ptr + columns, tl.sum(total, 1)[:, None], columns < n)


@triton.jit
def gate_halves(x_ptr, y_ptr, stride, n, BLOCK: tl.constexpr):
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    row, column = index // n, index % n
    gate = tl.load(x_ptr + row * stride + column)
    up = tl.load(x_ptr + row * stride + n + column, mask=row < stride)
    up += tl.load(x_ptr + (index ^ 8))
    up += tl.load(x_ptr + tl.maximum(index - 32, 0), mask=~(index >= n))
    tl.store(y_ptr + index, gate * up, mask=(index < n) | (index >= stride))
