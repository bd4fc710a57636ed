import { ffmpeg } from './ffmpeg.js';
import { samplePcm } from './service.js';

/** The sample's first seconds in a container, written as a live encoder would, in pages or clusters of 0.2 s. */
export function sampleOpus(container: 'webm' | 'ogg', seconds: number, flags = '') {
  const pace = container === 'ogg' ? '-page_duration 200000' : '-cluster_time_limit 200 -live 1';
  const output = `-c:a libopus -compression_level 0 ${flags} ${pace} -f ${container} -`.replace('  ', ' ');
  return ffmpeg(['-f s16le -ar 16000 -i -', output], samplePcm(seconds));
}
