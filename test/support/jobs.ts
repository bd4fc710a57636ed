import { samplePcm } from './service.js';
import { chunk, formatChunk, riff } from './wav.js';

/** The sample's first seconds as a WAV file, played `times` over. */
export function clip(seconds: number, times = 1): Buffer {
  return riff([formatChunk(), chunk('data', Buffer.concat(Array(times).fill(samplePcm(seconds))))]);
}

/** Calls a service, as the owner of `key` if one is given. `body` is parsed where it is JSON. */
export function caller(url: string, key?: string) {
  return async (route: string, body?, headers = {}) => {
    const [method, path] = route.split(' ');
    const response = await fetch(url + path, {
      method,
      body,
      headers: { ...(key && { authorization: `Bearer ${key}` }), ...headers },
    });
    const bytes = Buffer.from(await response.arrayBuffer());
    const isJson = response.headers.get('content-type')?.includes('json');
    return {
      status: response.status,
      headers: response.headers,
      bytes,
      body: isJson ? JSON.parse(bytes.toString()) : bytes.toString(),
    };
  };
}

/** A form with its fields in order. A buffer is a file. */
export function form(...fields: [string, string | Buffer][]): FormData {
  const data = new FormData();
  for (const [name, value] of fields) {
    if (typeof value === 'string') data.append(name, value);
    else data.append(name, new Blob([value]), 'team call.wav');
  }
  return data;
}
