import { editRequestSchema, editStepSchema } from '../../protocol/edits.js';
import { errorSchema, jobPageSchema, jobSchema } from '../../protocol/jobs.js';
import { clientMessageSchema, serverMessageSchema } from '../../protocol/messages.js';
import { modelInfoSchema } from '../../protocol/models.js';
import { openAiErrorSchema, transcriptionSchema } from '../../protocol/openai.js';
import { resultSchema, segmentSchema, utteranceSchema, warningSchema } from '../../protocol/result.js';
import { sessionInfoSchema, sessionPageSchema } from '../../protocol/sessions.js';
import { enrolledSpeakerSchema, enrolmentSchema, groupPageSchema, voiceSourceSchema } from '../../protocol/speakers.js';
import { tokenSchema } from '../../protocol/tokens.js';
import { problemSchema } from '../http/problems.js';

const [verbose, diarized, plain] = transcriptionSchema.options;

/**
 * The names of the classes in generated clients, so changing one breaks their users' code. An object that is not
 * listed is named after the place where it stands: see `Components`.
 */
export const namedSchemas = {
  Job: jobSchema,
  JobPage: jobPageSchema,
  Session: sessionInfoSchema,
  SessionPage: sessionPageSchema,
  WebhookDelivery: jobSchema.shape.webhook.unwrap(),
  Failure: errorSchema,
  Result: resultSchema.describe('Who spoke when.'),
  ResultWarning: warningSchema,
  Speaker: resultSchema.shape.speakers.element,
  Segment: segmentSchema,
  Utterance: utteranceSchema,
  Stretch: resultSchema.shape.corrected.unwrap().element,
  EditRequest: editRequestSchema,
  EditStep: editStepSchema,
  ClientMessage: clientMessageSchema,
  ServerMessage: serverMessageSchema,
  Model: modelInfoSchema,
  ModelCard: modelInfoSchema.shape.card,
  EnrolledSpeaker: enrolledSpeakerSchema,
  Enrolment: enrolmentSchema,
  EnrolmentWarning: enrolmentSchema.shape.warnings.unwrap().element,
  VoiceSource: voiceSourceSchema,
  GroupPage: groupPageSchema,
  Token: tokenSchema,
  Problem: problemSchema,
  Transcription: transcriptionSchema,
  PlainTranscription: plain,
  VerboseTranscription: verbose,
  DiarizedTranscription: diarized,
  OpenAiError: openAiErrorSchema,
  OpenAiErrorDetail: openAiErrorSchema.shape.error,
};
