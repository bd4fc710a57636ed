import { z } from 'zod';

const logOdds = z.number().min(-20).max(20);
const similarity = z.number().min(0).max(2);
const amount = z.number().min(0).max(100);

/** The settings that depend on a model's weights, and so are stored in its file. Weights are seconds of clear speech. */
export const calibrationSchema = z.object({
  /** Log odds at which speech starts, and under which it stops. The distance between them keeps it from flickering. */
  speechOnset: logOdds,
  speechOffset: logOdds,
  /** The embedding network, which is most of the cost, rests while the log odds of speech stay under this. */
  surelySilent: logOdds,
  /** Log odds of speech at which a row has half its weight. Coughs and music seldom pass it. */
  clearSpeech: logOdds,
  /** Log odds of overlap at which a row has half its weight, so that two people at once do not pass for a third. */
  halfAlone: logOdds,
  /** Log odds from which two speakers are reported. */
  overlapOnset: logOdds,
  /** At this weight, half of the power in a cluster's sum is the person, and half is what was said. */
  halfKnown: amount,
  /** Comparing clusters assumes more, because a trial picks the stretch that happens to differ most. */
  halfKnownWhenPicked: amount,
  /** What a change of cluster costs, in seconds of speech that fits perfectly: within speech, and after a pause. */
  changeCost: amount,
  changeCostAfterPause: amount,
  /** Two clusters more similar than this are one. It is stricter than the test for one person, who may have several. */
  sameCluster: similarity,
  /** Two speakers more similar than this are one person, and the same while there are no more than the caller expects. */
  sameSpeaker: similarity,
  sameExpectedSpeaker: similarity,
  /** A newcomer must be less similar by this many times the error to expect of so little speech. */
  newcomerMargin: similarity,
  expectedNewcomerMargin: similarity,
  /** An expected speaker who is less similar than this stays one, however little they have said. */
  plainlyAnother: similarity,
  /** The cosine that puts a name to a speaker, and by how much it must beat the next. A wrong name is worse than none. */
  recognised: similarity,
  recognisedLead: similarity,
});

export type Calibration = z.infer<typeof calibrationSchema>;

/** What suits the networks that `whospoke train` makes. A file of format 1 holds no settings, and gets these. */
export const DEFAULT_CALIBRATION: Calibration = {
  speechOnset: 1.5,
  speechOffset: -1.5,
  surelySilent: -2.5,
  clearSpeech: 2.9,
  halfAlone: 0.7,
  overlapOnset: -0.5,
  halfKnown: 1.6,
  halfKnownWhenPicked: 2.3,
  changeCost: 0.18,
  changeCostAfterPause: 0.03,
  sameCluster: 0.95,
  sameSpeaker: 0.805,
  sameExpectedSpeaker: 0.81,
  newcomerMargin: 0.33,
  expectedNewcomerMargin: 0.04,
  plainlyAnother: 0.7,
  recognised: 0.78,
  recognisedLead: 0.05,
};

/** What suits the earlier built-in models, which stored groups and voiceprints still use, by the SHA-256 of each file. */
export const EARLIER_CALIBRATIONS: Record<string, Partial<Calibration>> = {
  c4fc93f6e491b9e1a4ffea3a5714632620f5e5b4f8d5d202e70804cb29c31d10: {
    halfAlone: 0,
    halfKnownWhenPicked: 2.8,
    sameExpectedSpeaker: 0.86,
    recognised: 0.75,
  },
  f13e64c60a651c7e684dd36fd3c01c699375ba62ddf51d4ef2326234c81a6338: {
    changeCost: 0.16,
    sameSpeaker: 0.775,
    recognised: 0.75,
  },
};

/** The settings of the accurate preset's further stages. */
const PRETRAINED_SETTINGS = {
  /** From one window of the segmentation network to the next. Each is 10 s long. */
  windowStepSeconds: 5,
  /** The log odds of speech, and of overlap, are a weighted sum of the segmentation network's and our own. */
  segmentedSpeech: 2.25,
  ownSpeech: 0.9,
  speechBias: -1.4,
  segmentedOverlap: 2,
  ownOverlap: 0.5,
  overlapBias: 1.5,
  /** A probe is so long at most and at least, and holds only subsegments that are clear for this share of their length. */
  probeSeconds: 2.4,
  leastProbeSeconds: 0.6,
  probedShare: 0.5,
  /** A cluster is probed for this many times the cube root of its weight. */
  probeBudget: 3.1,
  /** As `halfKnown`, for the large speaker model. */
  probeHalfKnown: 0.8,
  /** That model's share in the similarity of two clusters. */
  probeShare: 0.8,
  /** What a probe counts for in decoding, beside our own embedding, and the cosine at which it fits a cluster fully. */
  probeSay: 1.5,
  probeFits: 0.9,
  /** A probe that is less similar than this to every cluster starts a new one. */
  sameProbe: 0.76,
  /** What a second of the segmentation's votes counts for in resegmentation, and the least that names a second speaker. */
  voteSay: 0.4,
  leastVote: 0.25,
  /** So much overlap makes a second speaker, even of someone who is never heard alone. */
  unheardSeconds: 1,
  /** As `recognised`, for the large speaker model. */
  recognisedByProbes: 0.52,
};

/** The settings that follow from how people talk, and so hold for any weights. */
export const GENERAL_SETTINGS = {
  /** Speakers are told apart in subsegments of at most this many rows. Shorter ones cost time and gain nothing. */
  subsegmentRows: 6,
  /** Log odds of overlap to assume until they are known. */
  unknownOverlap: -1,
  /** A pause this long makes a change of cluster as cheap as it gets. */
  fullPauseSeconds: 0.3,
  /** The weight that seeds a cluster, and the least that one can start with. */
  seedWeight: 0.7,
  /** A new cluster must be this much less similar than `sameCluster`, so that it is seldom merged again. */
  spawnMargin: 0.03,
  /** A seed this much more similar than `sameCluster` to a well-known cluster is spared its trial, as most are. */
  plainlyKnownMargin: 0.1,
  /** The stretch that is decoded again as speech arrives. */
  recentSeconds: 6,
  /** A lighter cluster is judged again whenever it speaks; the rest wait for a review. */
  youngWeight: 10,
  /** A review makes trials until they have covered this many subsegments. */
  reviewSubsegments: 250,
  /** A cluster is tried as two whenever the speech has doubled, or has grown by this weight. */
  halvingWeight: 60,
  /** Whitening adds this much even spread to the recording's own, which keeps it mild. */
  evenSpread: 1.2,
  /** Beyond this weight, more speech does little to settle whether it is a newcomer's, since a person's voice drifts too. */
  surestWeight: 150,
  /** Odd stretches pile up over hours, so beside more speech than this a newcomer's counts only as a share of it. */
  longTalkWeight: 600,
  /** Where a call has its expected parties, a further one must be less similar by this much more. */
  extraParty: 0.1,
  /** A further party needs this weight, too. */
  leastExtraPartyWeight: 4,
  /** When a speaker proves to be two, the larger part keeps the id if it has this weight. */
  claimWeight: 6,
  /** The similarity by which live grouping favours the present speakers. */
  steadiness: 0.02,
  /** Less weight makes no unexpected speaker, since it may be a cough or one odd word. */
  leastSpeakerWeight: 1.2,
  /** One person's shorter pauses are part of their segment. */
  bridgedSeconds: 0.9,
  /** In a call they count as silence sooner, since its users measure dead air and each party's time. */
  bridgedCallSeconds: 0.5,
  /** A lighter sound is no segment, unless it is clear speech for this share of its length. */
  leastSoundWeight: 0.6,
  leastClearShare: 0.35,
  /** What it costs to start or stop an overlap, in log odds times seconds. */
  overlapChangeCost: 0.5,
  /** The second speaker of an overlap is whoever else speaks nearest to it within this time, or else the next best fit. */
  neighbourSeconds: 1.5,
  /** Log odds of a label for each unit by which its speaker leads the next, over a second. */
  confidenceSlope: 5,
  /** Less weight is too little to enrol, or to put a name to. */
  voiceprintWeight: 3,
  ...PRETRAINED_SETTINGS,
};

/** Every number of the tuned preset that was chosen by its results. */
export type Settings = Calibration & typeof GENERAL_SETTINGS;
