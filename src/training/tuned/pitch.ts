import { filterBank, MEL_BANDS, SILENT_ROW_VALUE } from '../../features/spectrogram.js';
import { activate } from '../../kernels/layer.js';
import { matrixOf, multiply } from '../../kernels/matrix.js';
import { temporary } from '../../kernels/runtime.js';
import { CENTRES_HERTZ } from './channel.js';

/** Smoothing a spectrum by a bell this wide removes the harmonics, and leaves the formants. */
const ENVELOPE_HERTZ = 120;
const ENVELOPE_SHARE = 0.03;

/** For each band, the weight of every band in its envelope. */
function envelopeOf(smoothingHertz: number): number[][] {
  return CENTRES_HERTZ.map((centre) =>
    summingToOne(
      CENTRES_HERTZ.map((hertz, band) => {
        const width = filterBank.edgesHertz[band + 2] - filterBank.edgesHertz[band];
        return width * Math.exp(-0.5 * ((hertz - centre) / Math.max(smoothingHertz, ENVELOPE_SHARE * centre)) ** 2);
      }),
    ),
  );
}

/**
 * A function that multiplies the pitch in a spectrogram's rows by `factor` and leaves the formants where they are, as a
 * person does who speaks higher. In log powers that is linear: the envelope, plus the rest moved along frequency.
 * With more smoothing only the broad shape stays, and the formants' peaks move a little with the pitch.
 */
export function pitchShifter(factor: number, smoothingHertz = ENVELOPE_HERTZ): (rows: Float32Array) => Float32Array {
  const envelope = envelopeOf(smoothingHertz);
  const weights = new Float32Array(MEL_BANDS * MEL_BANDS);
  for (let to = 0; to < MEL_BANDS; to++) {
    const place = placeOf(CENTRES_HERTZ[to] / factor);
    const moved = summingToOne(CENTRES_HERTZ.map((_, band) => cubicWeight(Math.abs(band - place))));
    for (let from = 0; from < MEL_BANDS; from++) {
      const movedEnvelope = moved.reduce((sum, weight, band) => sum + weight * envelope[band][from], 0);
      weights[from * MEL_BANDS + to] = envelope[to][from] + moved[from] - movedEnvelope;
    }
  }
  return (rows) =>
    activate(multiply(matrixOf(rows, MEL_BANDS), matrixOf(weights, MEL_BANDS)), temporary(MEL_BANDS), SILENT_ROW_VALUE);
}

/** A frequency as a band's index, with a fraction. */
function placeOf(hertz: number): number {
  const above = CENTRES_HERTZ.findIndex((centre) => centre >= hertz);
  if (above <= 0) return above === 0 ? 0 : MEL_BANDS - 1;
  return above - (CENTRES_HERTZ[above] - hertz) / (CENTRES_HERTZ[above] - CENTRES_HERTZ[above - 1]);
}

/** Catmull–Rom interpolation, which blurs the harmonics less than a straight line. */
function cubicWeight(distance: number): number {
  if (distance < 1) return (1.5 * distance - 2.5) * distance * distance + 1;
  return distance < 2 ? ((2.5 - 0.5 * distance) * distance - 4) * distance + 2 : 0;
}

function summingToOne(weights: number[]): number[] {
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}
