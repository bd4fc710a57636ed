import { mulAdd } from './math';

/**
 * Writes `count` pairs of outputs, since two that share their input need fewer loads. Pair n starts at the input
 * (position + n·down) / up, and takes the row of `filters` for that fraction, in which four taps of its first filter
 * alternate with four of its second. Each
 * filter is `span` inputs long. Pairs that are `up` apart have the same row, so they are computed four at a time
 * while there are enough.
 */
export function resample(
  output: usize,
  input: usize,
  filters: usize,
  count: i32,
  span: i32,
  phases: i32,
  position: i32,
  up: i32,
  down: i32,
): void {
  const fraction = down % up;
  const whole = down / up;
  for (; count > 0; count -= 4 * up, output += 3 * up * 8, input += 3 * down * 4) {
    const inFours = count >= 4 * up;
    for (const end = output + (inFours ? up : count) * 8; output < end; output += 8) {
      const filter = filters + (phases === up ? position : (position * phases) / up) * span * 8;
      if (inFours) filterFour(output, up * 8, input, down * 4, filter, span);
      else filterOne(output, input, filter, span);
      position += fraction;
      const carry = i32(position >= up);
      position -= carry * up;
      input += (whole + carry) * 4;
    }
  }
}

function filterOne(output: usize, input: usize, filter: usize, span: i32): void {
  let early = f32x4.splat(0);
  let late = f32x4.splat(0);
  for (const end = filter + span * 8; filter < end; filter += 32, input += 16) {
    early = mulAdd(v128.load(input), v128.load(filter), early);
    late = mulAdd(v128.load(input), v128.load(filter, 16), late);
  }
  inline.always(storePair(output, early, late));
}

/** Sums in the order of `filterOne`, so that where a call ends changes no bit. More sums would not stay in registers. */
function filterFour(output: usize, outputBytes: i32, input: usize, inputBytes: i32, filter: usize, span: i32): void {
  let early0 = f32x4.splat(0);
  let early1 = f32x4.splat(0);
  let early2 = f32x4.splat(0);
  let early3 = f32x4.splat(0);
  let late0 = f32x4.splat(0);
  let late1 = f32x4.splat(0);
  let late2 = f32x4.splat(0);
  let late3 = f32x4.splat(0);
  const end = filter + span * 8;
  do {
    const earlyWeights = v128.load(filter);
    const lateWeights = v128.load(filter, 16);
    const x0 = v128.load(input);
    const x1 = v128.load(input + inputBytes);
    const x2 = v128.load(input + 2 * inputBytes);
    const x3 = v128.load(input + 3 * inputBytes);
    early0 = mulAdd(x0, earlyWeights, early0);
    late0 = mulAdd(x0, lateWeights, late0);
    early1 = mulAdd(x1, earlyWeights, early1);
    late1 = mulAdd(x1, lateWeights, late1);
    early2 = mulAdd(x2, earlyWeights, early2);
    late2 = mulAdd(x2, lateWeights, late2);
    early3 = mulAdd(x3, earlyWeights, early3);
    late3 = mulAdd(x3, lateWeights, late3);
    input += 16;
    filter += 32;
  } while (filter < end);
  inline.always(storePair(output, early0, late0));
  inline.always(storePair(output + outputBytes, early1, late1));
  inline.always(storePair(output + 2 * outputBytes, early2, late2));
  inline.always(storePair(output + 3 * outputBytes, early3, late3));
}

/** Stores the sum of each one's lanes. */
function storePair(output: usize, early: v128, late: v128): void {
  const halves = f32x4.add(v128.shuffle<f32>(early, late, 0, 4, 1, 5), v128.shuffle<f32>(early, late, 2, 6, 3, 7));
  v128.store64_lane(output, f32x4.add(halves, v128.shuffle<f32>(halves, halves, 2, 3, 0, 1)), 0);
}
