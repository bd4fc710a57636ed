"""Run by check-python. Writes the examples of docs/python.md into a temporary folder, and uses them as a reader would."""

import asyncio
import contextlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
import wave
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from urllib.request import urlopen

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = str(ROOT / "samples/conversation.wav")
with wave.open(SAMPLE) as wav:
    RATE, AUDIO = wav.getframerate(), wav.readframes(wav.getnframes())


def setUpModule():
    global url, page
    folder = unittest.enterModuleContext(tempfile.TemporaryDirectory())
    unittest.enterModuleContext(contextlib.chdir(folder))
    sys.path.insert(0, folder)
    command = ["node", ROOT / "dist/cli/main.js", "serve", "--port", "0", "--workers", "1"]
    settings = {**os.environ, "WHOSPOKE_WEBHOOK_ALLOWED_ADDRESSES": "127.0.0.1"}
    server = unittest.enterModuleContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=settings))
    unittest.addModuleCleanup(server.communicate)
    unittest.addModuleCleanup(server.terminate)
    address = next(found[1] for line in server.stdout if (found := re.search(r'listening at http://([^"]+)', line)))
    url = f"http://{address}"
    page = (ROOT / "docs/python.md").read_text("utf-8").replace("127.0.0.1:8080", address)
    for code, name in re.findall(r"^```python\n(# (\S+)\n.*?)^```", page, re.M | re.S):
        Path(name).write_text(code, "utf-8")


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=600).stdout


def rows_of(example):
    return [line.split() for line in output_of(sys.executable, example, SAMPLE).splitlines()]


def pieces(start, end):
    """The sample between two times, a tenth of a second at a time."""
    size = 2 * RATE // 10
    return [AUDIO[i * size : (i + 1) * size] for i in range(round(10 * start), round(10 * end))]


def reference_turns():
    """When each of the sample's first turns ends, and who spoke it."""
    turns = []
    for line in (ROOT / "samples/conversation.rttm").read_text().splitlines():
        _, _, _, start, seconds, _, _, name, *_ = line.split()
        if turns and turns[-1][1] == name:
            turns.pop()
        turns.append((float(start) + float(seconds), name))
    return turns[:4]


def pattern_of(speakers):
    """Which turns share a speaker, whatever the speakers are called."""
    return [speakers.index(speaker) for speaker in speakers]


class GeneratedClient(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        output_of(*shlex.split(re.search(r"^openapi-python-client .*", page, re.M)[0]), "--fail-on-warning")

    def test_job_and_annotation(self):
        seconds = Counter()
        for start, end, speaker in rows_of("job.py"):
            seconds[speaker] += float(end) - float(start)
        chart = rows_of("annotation.py")
        self.assertGreater(len(seconds), 1)
        self.assertEqual([speaker for speaker, _ in chart], [speaker for speaker, _ in seconds.most_common()])
        for speaker, total in chart:
            self.assertAlmostEqual(float(total), seconds[speaker], places=1)

    def test_options_webhook_and_rttm(self):
        from job import client, diarize
        from whospoke_client.api.jobs import get_job_result
        from whospoke_client.models import GetJobResultFormat, JobWebhookRequest

        posted = []

        class Receiver(BaseHTTPRequestHandler):
            def do_POST(self):
                posted.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
                self.send_response_only(204)
                self.end_headers()

        with HTTPServer(("127.0.0.1", 0), Receiver) as receiver:
            job = diarize(SAMPLE, channel_names=["Ada"], webhook_url=f"http://127.0.0.1:{receiver.server_port}")
            receiver.timeout = 120
            receiver.handle_request()
        self.assertEqual(JobWebhookRequest.from_dict(posted[0]).data.result, job.result)
        self.assertEqual(job.result.speakers[0].name, "Ada")
        rttm = get_job_result.sync(job.id, client=client, format_=GetJobResultFormat.RTTM).payload.read()
        self.assertEqual(rttm.count(b"SPEAKER conversation "), len(job.result.segments))

    def test_edit_and_enrol(self):
        from job import client, diarize
        from whospoke_client.api.jobs import edit_job_result
        from whospoke_client.api.speakers import enrol_speaker
        from whospoke_client.models import EditRequest, NameEdit, NameEditOp
        from whospoke_client.types import File

        job = diarize(SAMPLE, keep_voiceprints=True)
        edits = EditRequest([NameEdit(NameEditOp.NAME, "s001", "Ada")])
        self.assertEqual(edit_job_result.sync(job.id, client=client, body=edits).speakers[0].name, "Ada")
        body = File(BytesIO(json.dumps({"job": job.id, "speaker": "s001"}).encode()))
        self.assertEqual(enrol_speaker.sync("staff", "Ada", client=client, body=body).name, "Ada")

    def test_refusal(self):
        from job import diarize

        with self.assertRaisesRegex(RuntimeError, "Option tau does not apply"):
            diarize(SAMPLE, tau=10)


class Stream(unittest.IsolatedAsyncioTestCase):
    def test_program(self):
        with wave.open("start.wav", "wb") as start:
            start.setparams((1, 2, RATE, 0, "NONE", ""))
            start.writeframes(b"".join(pieces(0, 3)))
        self.assertRegex(output_of(sys.executable, "live.py", "start.wav"), r"(?s)^1 s: .*\n[\d.]+ [\d.]+ s001\n$")

    async def test_corrections_lead_to_the_result(self):
        from live import LiveLabels, clip

        labels = LiveLabels()
        await labels.send(AUDIO, RATE, 1)
        await labels.end()
        self.assertGreater(len(labels.result["speakers"]), 1)
        for start in range(int(100 * labels.seconds)):
            held, final = (
                sorted(s["speaker"] for s in clip(segments, (start + 0.41) / 100, (start + 0.42) / 100))
                for segments in (labels.segments, labels.result["segments"])
            )
            self.assertEqual(held, final, f"at {start / 100} s")


class OpenApiGenerator(unittest.TestCase):
    def test_job_and_files(self):
        output_of("openapi-generator-cli", "generate", "-g", "python", "-i", f"{url}/docs/openapi.json", "-o", ".")
        import openapi_client as api

        self.assertEqual([name for name in dir(api) if re.search(r"OneOf|AnyOf|Inner|\d", name)], [])
        jobs = api.JobsApi(api.ApiClient(api.Configuration(url)))
        job = jobs.create_job(file=SAMPLE, wait=600)
        self.assertIsInstance(job.result.speakers[1], api.Speaker)
        self.assertEqual(jobs.get_job_result(job.id, format="rttm").count(b"SPEAKER "), len(job.result.segments))
        self.assertIn(b" --> ", jobs.get_job_result(job.id, format="srt"))
        self.assertEqual(json.loads(jobs.get_job_result(job.id))["duration"], job.result.duration)
        message = api.ServerMessage.from_dict({"type": "draining", "seconds": 1})
        self.assertIsInstance(message.actual_instance, api.DrainingMessage)


class VoiceAgents(unittest.IsolatedAsyncioTestCase):
    """The audio is sent at the pace of playback, and a transcript follows each turn."""

    turns = reference_turns()

    def assert_speakers(self, speakers):
        self.assertRegex(" ".join(map(str, speakers)), r"^(s\d{3} ?)+$")
        self.assertEqual(pattern_of(speakers), pattern_of([name for _, name in self.turns]))

    def script(self):
        """Yields pieces of audio, and None where a turn has ended."""
        for start, end in pairwise([0] + [end for end, _ in self.turns]):
            yield from pieces(start, end)
            yield None

    async def test_pipecat(self):
        from pipecat.frames.frames import InputAudioRawFrame, TranscriptionFrame
        from pipecat.tests.utils import SleepFrame, run_test
        from pipecat_labels import SpeakerLabels

        frames = []
        for piece in self.script():
            frame = InputAudioRawFrame(piece, RATE, 1) if piece else TranscriptionFrame("Some words.", "caller", "")
            frames += [frame, SleepFrame(0.1)]
        processor = SpeakerLabels()
        passed, _ = await run_test(processor, frames_to_send=frames, start_timeout=60)
        self.assert_speakers([frame.user_id for frame in passed if isinstance(frame, TranscriptionFrame)])
        heard = [frame.audio for frame in passed if isinstance(frame, InputAudioRawFrame)]
        self.assertEqual(heard, list(filter(None, self.script())))
        self.assertTrue(processor.labels.result["final"])

    async def test_livekit(self):
        from livekit import rtc
        from livekit.agents import DEFAULT_API_CONNECT_OPTIONS, AgentSession, stt
        from livekit.agents.voice.io import AudioInput
        from livekit_labels import ListeningAgent

        frames = (rtc.AudioFrame(piece, RATE, 1, len(piece) // 2) for piece in self.script() if piece)
        ends = [end for end, _ in self.turns]

        class Microphone(AudioInput):
            async def __anext__(self):
                await asyncio.sleep(0.1)
                return next(frames, None) or rtc.AudioFrame.create(RATE, 1, RATE // 10)

        class Recognition(stt.RecognizeStream):
            async def _run(self):
                seconds = 0
                async for frame in self._input_ch:
                    seconds += getattr(frame, "duration", 0)
                    if ends and seconds >= ends[0]:
                        ends.pop(0)
                        kind, words = stt.SpeechEventType.FINAL_TRANSCRIPT, [stt.SpeechData("en", "Some words.")]
                        self._event_ch.send_nowait(stt.SpeechEvent(kind, alternatives=words))

        class Recogniser(stt.STT):
            _recognize_impl = None

            def stream(self, *, conn_options=DEFAULT_API_CONNECT_OPTIONS, **_):
                return Recognition(stt=self, conn_options=conn_options)

        recogniser = Recogniser(capabilities=stt.STTCapabilities(streaming=True, interim_results=False))
        # Left to itself, a session may choose detectors that run in LiveKit's cloud.
        local = {"turn_detection": "stt", "interruption": {"mode": "vad"}}
        session = AgentSession(stt=recogniser, vad=None, turn_handling=local)
        session.input.audio = Microphone(label="sample")
        speakers = asyncio.Queue()
        session.on("user_input_transcribed", lambda event: speakers.put_nowait(event.speaker_id))
        await session.start(ListeningAgent(instructions="Listen."), record=False)
        self.assert_speakers([await asyncio.wait_for(speakers.get(), 120) for _ in self.turns])
        await session.aclose()
        with urlopen(f"{url}/sessions?limit=1") as answer:
            self.assertEqual(json.load(answer)["sessions"][0]["outcome"], "completed")


unittest.main()
