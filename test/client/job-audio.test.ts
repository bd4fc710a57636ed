import { expect, test } from 'vitest';
import { Api } from '../../src/client/index.js';
import { startFileServer } from '../support/file-server.js';
import { microphone, spansOf } from '../support/participants.js';
import { startService } from '../support/service.js';

test("the client sends an address, and participants' files or addresses", async () => {
  const sounds = { '/ada': microphone('ada', 8), '/bo': microphone('bo', 15) };
  const { origin } = await startFileServer((response, { url }) => response.end(sounds[url]));
  const api = new Api((await startService({ url_allowed_addresses: '127.0.0.1' })).url);
  expect(await api.diarize({ url: new URL('ada', origin) })).toEqual(await api.diarize(sounds['/ada']));
  const uploaded = await api.diarize([new File([sounds['/ada']], 'Zoë.wav'), sounds['/bo']]);
  expect(spansOf(uploaded)).toEqual([
    ['Zoë', 1, 7],
    ['participant 2', 8, 14],
  ]);
  const url = Object.keys(sounds).map((path) => origin + path);
  expect(await api.diarize({ url }, { channel_names: ['Zoë', 'participant 2'] })).toEqual(uploaded);
});
