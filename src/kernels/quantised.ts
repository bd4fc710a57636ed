import { kernels } from './bindings.js';
import type { Matrix } from './matrix.js';
import { temporary } from './runtime.js';

// Products with both sides rounded to 12 bits of their largest value: ample for a network, and twice as fast.

/** The right side of a quantised product. */
export interface PackedMatrix {
  readonly panels: Int32Array;
  readonly rows: number;
  readonly columns: number;
  readonly level: number;
}

/** Its panels are temporary. A `leastLevel` makes the rounding coarser. */
export function pack({ values, rows, columns, rowStride, columnStride }: Matrix, leastLevel = 0): PackedMatrix {
  const { buffer, byteOffset, length } = temporary(Math.ceil(rows / 2) * Math.ceil(columns / 16) * 16);
  const panels = new Int32Array(buffer, byteOffset, length);
  const level = kernels.packQuantised(
    panels,
    values,
    values.length,
    rows,
    columns,
    rowStride,
    columnStride,
    leastLevel,
  );
  return { panels, rows, columns, level };
}

/** Adds a·b to `sum` and returns it. `a` is a transposed matrix, or has a multiple of 8 columns. */
export function multiplyQuantised(a: Matrix, b: PackedMatrix, sum = temporary(a.rows * b.columns)): Float32Array {
  if (
    a.columns !== b.rows ||
    sum.length !== a.rows * b.columns ||
    (a.columnStride === 1 ? a.columns % 8 : a.rowStride !== 1)
  ) {
    throw new RangeError(`Cannot multiply ${a.rows}×${a.columns} by ${b.rows}×${b.columns} into ${sum.length}`);
  }
  // biome-ignore format: arrays, then sizes
  kernels.multiplyQuantised(
    sum, a.values, b.panels,
    a.values.length, a.rows, a.columns, b.columns, a.rowStride, a.columnStride, b.level,
  );
  return sum;
}
