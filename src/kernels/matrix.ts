import { kernels } from './bindings.js';
import { temporary } from './runtime.js';

/** A view of `values` in which element (r, c) is at r·rowStride + c·columnStride. */
export interface Matrix {
  readonly values: Float32Array;
  readonly rows: number;
  readonly columns: number;
  readonly rowStride: number;
  readonly columnStride: number;
}

/** `values` as rows of `columns`. A smaller `rowStride` makes the rows overlap, which is how a convolution reads. */
export function matrixOf(values: Float32Array, columns: number, rowStride = columns): Matrix {
  const rows = Math.max(0, Math.floor((values.length - columns) / rowStride) + 1);
  return { values, rows, columns, rowStride, columnStride: 1 };
}

export function transposed({ values, rows, columns, rowStride, columnStride }: Matrix): Matrix {
  return { values, rows: columns, columns: rows, rowStride: columnStride, columnStride: rowStride };
}

/** Adds a·b to `sum`, whose rows are dense, and returns it. The default is a temporary array. */
export function multiply(a: Matrix, b: Matrix, sum = temporary(a.rows * b.columns)): Float32Array {
  if (a.columns !== b.rows || sum.length !== a.rows * b.columns) {
    throw new RangeError(`Cannot multiply ${a.rows}×${a.columns} by ${b.rows}×${b.columns} into ${sum.length}`);
  }
  // biome-ignore format: arrays, then sizes
  kernels.multiplyAdd(
    sum, a.values, b.values,
    a.rows, a.columns, b.columns, a.rowStride, a.columnStride, b.rowStride, b.columnStride,
  );
  return sum;
}

/** Replaces each value by ln max(value, floor). */
export function logarithm(values: Float32Array, floor: number): Float32Array {
  kernels.logarithm(values, values.length, floor);
  return values;
}

export function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let d = 0; d < a.length; d++) sum += a[d] * b[d];
  return sum;
}

export function logistic(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}
