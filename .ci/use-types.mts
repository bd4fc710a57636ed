// Type-checked by check-package as a user's own file, together with every declaration that it reaches.
import { createDiarizer, diarizeFile, type Result } from 'whospoke';
import { Api, connect, type Segment } from 'whospoke/client';

const result: Result = await diarizeFile('call.wav', { mode: 'telephone' });
const segments: Segment[] = (await new Api('http://127.0.0.1:8080').diarize(new Blob([]))).segments;
console.log(result, segments);

// Types that had decayed to `any` would let these through.
// @ts-expect-error
createDiarizer({ mode: 'radio' });
// @ts-expect-error
await connect('ws://127.0.0.1:8080', { encoding: 'mp3' });
