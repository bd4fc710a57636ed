import { DEFAULT_CALIBRATION, GENERAL_SETTINGS } from '../../src/models/settings.js';

export const settings = { ...GENERAL_SETTINGS, ...DEFAULT_CALIBRATION };

/** Made-up people in four dimensions. `ann` has a cosine of 0.8 with `anna`, 0.6 with `amy` and 0 with the rest. */
export const people = {
  ann: [1, 0, 0, 0],
  anna: [0.8, 0.6, 0, 0],
  amy: [0.6, 0.8, 0, 0],
  bob: [0, 0, 1, 0],
  cy: [0, 0, 0, 1],
};

/** The subsegments of some turns, each a quarter of a second of clear speech with its person's exact embedding. */
export function speechOf(turns, overlapping = []) {
  const parts = turns.flatMap(({ start, end, speaker }) =>
    Array.from({ length: 4 * (end - start) }, (_, index) => ({ start: start + index / 4, speaker })),
  );
  return {
    subsegments: parts.map(({ start }) => {
      const overlap = overlapping.some((span) => span.start <= start && start < span.end) ? 5 : -5;
      return { start, end: start + 0.25, weight: 0.25, overlap };
    }),
    embeddings: Float32Array.from(parts.flatMap(({ speaker }) => people[speaker].map((value) => value / 4))),
    firstProvisional: parts.length,
  };
}
