import { held } from './math';
import { levelOf, roundRows } from './quantised';
import { addTile } from './tile';

// A stack of convolutions on 12-bit integers. Each layer's input is rounded once, and its patches are read in place.

/** A layer as src/acoustic/network.ts lays it out. Its biases follow the header, and then its panels. */
@unmanaged
class Layer {
  inputs: i32;
  taps: i32;
  dilation: i32;
  stride: i32;
  window: i32;
  shift: i32;
  channels: i32;
  /** The words from here to the next layer. */
  length: i32;
  floor: f32;
  /** The size of one level of the weights. */
  level: f32;
}
const HEADER_BYTES = 64;

/**
 * Takes `count` values through the layers, and returns how many have come out in their place. Each layer has a part of
 * `state`: how many values it has left over, and room for them. They are put in front of `values`, which must have room
 * there too. `rounded` takes each layer's whole input as 16-bit integers.
 */
export function runNetwork(values: usize, state: usize, rounded: usize, layers: usize, words: i32, count: i32): i32 {
  for (const end = layers + words * 4; layers < end; ) {
    const layer = changetype<Layer>(layers);
    const reach = (layer.taps - 1) * layer.dilation;
    const kept = load<i32>(state);
    const input = values - kept * 4;
    const total = kept + count;
    const steps = max(0, total / layer.inputs - reach + layer.stride - 1) / layer.stride;
    const used = steps * layer.stride * layer.inputs;
    memory.copy(input, state + 4, kept * 4);
    memory.copy(state + 4, input + used * 4, (total - used) * 4);
    store<i32>(state, total - used);
    const level = levelOf(input, total);
    roundRows(rounded, input, 1, (total + 1) / 2, 0, level);
    count = convolve(values, rounded, layer, steps, level);
    state += (1 + reach * layer.inputs) * 4;
    layers += layer.length * 4;
  }
  return count;
}

/** Writes `steps` rows of output, and returns how many values that is. One level of `input` has the size `level`. */
function convolve(output: usize, input: usize, layer: Layer, steps: i32, level: f32): i32 {
  const places = (layer.inputs - layer.window) / layer.shift + 1;
  const patches = steps * places;
  for (let column = 0; column < layer.channels; column += 16) {
    // Each width of tile gets a loop of its own.
    if (column + 8 < layer.channels)
      inline.always(convolvePanel(output, input, layer, patches, places, column, level, true));
    else inline.always(convolvePanel(output, input, layer, patches, places, column, level, false));
  }
  return patches * layer.channels;
}

function convolvePanel(
  output: usize,
  input: usize,
  layer: Layer,
  patches: i32,
  places: i32,
  column: i32,
  level: f32,
  wide: bool,
): void {
  const rowBytes = layer.channels * 4;
  const taps = layer.taps;
  const pairs = layer.window / 2;
  const tapBytes = layer.dilation * layer.inputs * 2;
  const placeBytes = layer.shift * 2;
  const wrapBytes = layer.stride * layer.inputs * 2 - (places - 1) * placeBytes;
  const biases = changetype<usize>(layer) + HEADER_BYTES + column * 4;
  const panel = changetype<usize>(layer) + HEADER_BYTES + ((rowBytes + 63) & ~63) + column * taps * pairs * 4;
  const scales = held(f32x4.splat(level * layer.level));
  const floor = held(f32x4.splat(layer.floor));
  for (let c = output + column * 4, place = 0; patches > 0; patches -= 2, c += 2 * rowBytes) {
    const upper = input;
    place = place + 1 === places ? 0 : place + 1;
    input += place === 0 ? wrapBytes : placeBytes;
    // A last patch that has no partner is computed twice.
    const lower = patches > 1 ? input : upper;
    place = place + 1 === places ? 0 : place + 1;
    input += place === 0 ? wrapBytes : placeBytes;
    // biome-ignore format: where to, where from, then how
    inline.always(addTile<i32>(
      c, patches > 1 ? rowBytes : 0, biases, 0,
      upper, lower, panel, taps, tapBytes, pairs, 4,
      scales, floor, wide,
    ));
  }
}
