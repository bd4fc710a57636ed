import { mulAdd, sumLanes } from './math';

/**
 * Output n is the input at (position + n·down) / up, filtered by the row of `filters` for that fraction. Outputs that
 * are `up` apart have the same row, so they are computed four at a time while there are enough.
 */
export function resample(
  output: usize,
  input: usize,
  filters: usize,
  count: i32,
  taps: i32,
  phases: i32,
  position: i32,
  up: i32,
  down: i32,
): void {
  const fraction = down % up;
  const whole = down / up;
  for (; count > 0; count -= 4 * up, output += 3 * up * 4, input += 3 * down * 4) {
    const inFours = count >= 4 * up;
    for (const end = output + (inFours ? up : count) * 4; output < end; output += 4) {
      const filter = filters + (phases === up ? position : (position * phases) / up) * taps * 4;
      if (inFours) filterFour(output, up * 4, input, down * 4, filter, taps);
      else filterOne(output, input, filter, taps);
      position += fraction;
      const carry = i32(position >= up);
      position -= carry * up;
      input += (whole + carry) * 4;
    }
  }
}

function filterOne(output: usize, input: usize, filter: usize, taps: i32): void {
  let sum = f32x4.splat(0);
  for (let at = 0; at < taps * 4; at += 16) sum = mulAdd(v128.load(input + at), v128.load(filter + at), sum);
  store<f32>(output, sumLanes(sum));
}

/** Sums in the order of `filterOne`, so that where a call ends changes no bit. More sums would not stay in registers. */
function filterFour(output: usize, outputBytes: i32, input: usize, inputBytes: i32, filter: usize, taps: i32): void {
  let first = f32x4.splat(0);
  let second = f32x4.splat(0);
  let third = f32x4.splat(0);
  let fourth = f32x4.splat(0);
  const end = filter + taps * 4;
  do {
    const weights = v128.load(filter);
    first = mulAdd(v128.load(input), weights, first);
    second = mulAdd(v128.load(input + inputBytes), weights, second);
    third = mulAdd(v128.load(input + 2 * inputBytes), weights, third);
    fourth = mulAdd(v128.load(input + 3 * inputBytes), weights, fourth);
    input += 16;
    filter += 16;
  } while (filter < end);
  store<f32>(output, sumLanes(first));
  store<f32>(output + outputBytes, sumLanes(second));
  store<f32>(output + 2 * outputBytes, sumLanes(third));
  store<f32>(output + 3 * outputBytes, sumLanes(fourth));
}
