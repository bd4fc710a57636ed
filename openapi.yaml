openapi: 3.1.0
info:
  title: whospoke
  description: "Says who spoke when. Send only the options that you choose: the
    server fills in the defaults of the method that `mode` and `preset` select,
    and refuses an option of another method. `GET /defaults` gives the defaults
    that the server's operator chose."
  version: 0.2.0
  license:
    name: MIT
    identifier: MIT
components:
  schemas:
    Job:
      type: object
      properties:
        id:
          type: string
        status:
          type: string
          enum:
            - queued
            - running
            - succeeded
            - failed
            - canceled
        progress:
          type: number
          minimum: 0
          maximum: 1
        external_id:
          type: string
        filename:
          description: As the upload gave it, or the last part of the path of `url`.
          type: string
        options:
          type: object
          propertyNames:
            type: string
          additionalProperties: {}
        created_at:
          type: string
          format: date-time
        finished_at:
          type: string
          format: date-time
        expires_at:
          description: When the finished job is erased, unless its webhook is still pending.
          type: string
          format: date-time
        webhook:
          $ref: "#/components/schemas/WebhookDelivery"
        last_error:
          $ref: "#/components/schemas/Failure"
          description: Why an unfinished job needs another try.
        error:
          $ref: "#/components/schemas/Failure"
          description: Why it failed.
        result:
          $ref: "#/components/schemas/Result"
          description: A job that failed only for want of the words has its speakers here.
      required:
        - id
        - status
        - progress
        - options
        - created_at
      description: A recording to diarize, and how far it has come.
    JobPage:
      type: object
      properties:
        jobs:
          type: array
          items:
            $ref: "#/components/schemas/Job"
          description: Newest first, without their results.
        next_cursor:
          description: null on the last page.
          type:
            - string
            - "null"
      required:
        - jobs
        - next_cursor
      description: A page of jobs.
    Session:
      type: object
      properties:
        id:
          type: string
        status:
          type: string
          enum:
            - live
            - disconnected
            - finished
            - failed
          description: A `disconnected` session can still be resumed. A `failed` one was
            cut short.
        outcome:
          description: "What ended it: `completed`, `disconnected`, `interrupted` if its
            server died, or the code of an error."
          type: string
        external_id:
          type: string
        options:
          type: object
          propertyNames:
            type: string
          additionalProperties: {}
        received_bytes:
          type: integer
        created_at:
          type: string
          format: date-time
        finished_at:
          type: string
          format: date-time
        expires_at:
          description: When the finished session is erased.
          type: string
          format: date-time
        webhook:
          $ref: "#/components/schemas/WebhookDelivery"
        error:
          $ref: "#/components/schemas/Failure"
          description: Why it ended, if its client did not end it.
        result:
          $ref: "#/components/schemas/Result"
          description: The labels so far; final once it is finished.
      required:
        - id
        - status
        - options
        - received_bytes
        - created_at
      description: A live or recently finished session.
    SessionPage:
      type: object
      properties:
        sessions:
          type: array
          items:
            $ref: "#/components/schemas/Session"
          description: Newest first, without their results.
        next_cursor:
          description: null on the last page.
          type:
            - string
            - "null"
      required:
        - sessions
        - next_cursor
      description: A page of sessions.
    WebhookDelivery:
      type: object
      properties:
        url:
          type: string
        status:
          type: string
          enum:
            - pending
            - delivered
            - failed
        attempts:
          type: integer
        last_error:
          type: string
      required:
        - url
        - status
        - attempts
    Failure:
      type: object
      properties:
        code:
          type: string
        message:
          type: string
      required:
        - code
        - message
    Result:
      type: object
      properties:
        duration:
          type: number
          description: Seconds of audio, gaps included.
        external_id:
          type: string
        speakers:
          type: array
          items:
            $ref: "#/components/schemas/Speaker"
        segments:
          type: array
          items:
            $ref: "#/components/schemas/Segment"
          description: Speech only, sorted by start.
        language:
          description: The language of the words, as the recogniser names it.
          type: string
        utterances:
          description: Who said what, turn by turn, if the words are known.
          type: array
          items:
            $ref: "#/components/schemas/Utterance"
        corrected:
          description: The stretches that edits have assigned. The words in them go to
            whoever was chosen.
          type: array
          items:
            $ref: "#/components/schemas/Stretch"
        overlap_seconds:
          type: number
        silence_seconds:
          type: number
        warnings:
          description: What could not be put right. It is left out if there is nothing.
          type: array
          items:
            $ref: "#/components/schemas/ResultWarning"
        produced_by:
          $ref: "#/components/schemas/ProducedBy"
      required:
        - duration
        - speakers
        - segments
        - overlap_seconds
        - silence_seconds
        - produced_by
      description: Who spoke when.
    ResultWarning:
      type: object
      properties:
        code:
          type: string
          description: Stable, for programs.
        message:
          type: string
          description: What may be wrong with the result, and why.
      required:
        - code
        - message
    Speaker:
      type: object
      properties:
        id:
          type: string
        name:
          type: string
        channel:
          description: The channel they speak on, counted from 0.
          type: integer
        gender:
          description: An estimate from the voice.
          type: string
          enum:
            - male
            - female
        channels:
          description: In place of channel, if edits have put them on several.
          type: array
          items:
            type: integer
        seconds:
          type: number
        turns:
          type: integer
        longest_turn:
          type: number
        interruptions:
          description: How often they took the turn while another was talking. Results
            stored by version 0.1 lack it.
          type: integer
      required:
        - id
        - seconds
        - turns
        - longest_turn
    Segment:
      type: object
      properties:
        start:
          type: number
          description: Seconds from the first sample.
        end:
          type: number
        speaker:
          type: string
        confidence:
          type: number
          minimum: 0
          maximum: 1
      required:
        - start
        - end
        - speaker
    Utterance:
      type: object
      properties:
        speaker:
          description: null if nobody was heard anywhere near.
          type:
            - string
            - "null"
        start:
          type: number
        end:
          type: number
        text:
          type: string
        words:
          type: array
          items:
            $ref: "#/components/schemas/Word"
      required:
        - speaker
        - start
        - end
        - text
        - words
    Stretch:
      type: object
      properties:
        start:
          type: number
          description: Seconds from the first sample.
        end:
          type: number
      required:
        - start
        - end
    EditRequest:
      type: object
      properties:
        edits:
          minItems: 1
          maxItems: 500
          type: array
          items:
            $ref: "#/components/schemas/Edit"
          description: They are made in order, all or none.
      required:
        - edits
      additionalProperties: false
    EditStep:
      type: object
      properties:
        edits:
          type: array
          items:
            $ref: "#/components/schemas/Edit"
        made_at:
          type: string
          format: date-time
      required:
        - edits
        - made_at
      description: The edits of one request.
    ClientMessage:
      oneOf:
        - $ref: "#/components/schemas/GapMessage"
        - $ref: "#/components/schemas/KeepaliveMessage"
        - $ref: "#/components/schemas/EnrolMessage"
        - $ref: "#/components/schemas/FlushMessage"
        - $ref: "#/components/schemas/SnapshotMessage"
        - $ref: "#/components/schemas/AckMessage"
        - $ref: "#/components/schemas/EndMessage"
      discriminator:
        propertyName: type
        mapping:
          gap: "#/components/schemas/GapMessage"
          keepalive: "#/components/schemas/KeepaliveMessage"
          enrol: "#/components/schemas/EnrolMessage"
          flush: "#/components/schemas/FlushMessage"
          snapshot: "#/components/schemas/SnapshotMessage"
          ack: "#/components/schemas/AckMessage"
          end: "#/components/schemas/EndMessage"
    ServerMessage:
      oneOf:
        - $ref: "#/components/schemas/ReadyMessage"
        - $ref: "#/components/schemas/SpeakerMessage"
        - $ref: "#/components/schemas/SegmentsMessage"
        - $ref: "#/components/schemas/PhaseMessage"
        - $ref: "#/components/schemas/ResultMessage"
        - $ref: "#/components/schemas/ServerAckMessage"
        - $ref: "#/components/schemas/FlushedMessage"
        - $ref: "#/components/schemas/DrainingMessage"
        - $ref: "#/components/schemas/ErrorMessage"
      discriminator:
        propertyName: type
        mapping:
          ready: "#/components/schemas/ReadyMessage"
          speaker: "#/components/schemas/SpeakerMessage"
          segments: "#/components/schemas/SegmentsMessage"
          phase: "#/components/schemas/PhaseMessage"
          result: "#/components/schemas/ResultMessage"
          ack: "#/components/schemas/ServerAckMessage"
          flushed: "#/components/schemas/FlushedMessage"
          draining: "#/components/schemas/DrainingMessage"
          error: "#/components/schemas/ErrorMessage"
    Model:
      type: object
      properties:
        id:
          type: string
        built_in:
          type: boolean
        kind:
          type: string
          enum:
            - tuned
            - open-paper
          description: The method that it serves.
        bytes:
          type: integer
        sha256:
          type: string
          description: Of its file.
        card:
          $ref: "#/components/schemas/ModelCard"
      required:
        - id
        - built_in
        - kind
        - bytes
        - sha256
        - card
      description: A model, and where it came from.
    ModelCard:
      type: object
      properties:
        data:
          type: string
        credits:
          type: string
        command:
          type: string
        version:
          type: string
      required:
        - data
        - credits
        - command
        - version
    EnrolledSpeaker:
      type: object
      properties:
        name:
          type: string
        seconds:
          type: number
          description: The clear speech that the voiceprint rests on.
        model:
          type: string
          description: The model that the group is pinned to.
        model_sha256:
          type: string
          description: Of the group's copy of that model, which an upgrade leaves as it is.
        model_status:
          type: string
          enum:
            - current
            - outdated
            - ready
          description: "`outdated` if the model has a newer file, and `ready` once this
            speaker is enrolled with that too. The group moves to it when all
            are ready."
        speaker_model:
          description: The large speaker model that also made a voiceprint, by which
            preset=accurate knows them.
          type:
            - string
            - "null"
        enrolled_at:
          type: string
          format: date-time
      required:
        - name
        - seconds
        - model
        - model_sha256
        - model_status
        - speaker_model
        - enrolled_at
      description: A known speaker.
    Enrolment:
      type: object
      properties:
        name:
          type: string
        seconds:
          type: number
          description: The clear speech that the voiceprint rests on.
        model:
          type: string
          description: The model that the group is pinned to.
        model_sha256:
          type: string
          description: Of the group's copy of that model, which an upgrade leaves as it is.
        model_status:
          type: string
          enum:
            - current
            - outdated
            - ready
          description: "`outdated` if the model has a newer file, and `ready` once this
            speaker is enrolled with that too. The group moves to it when all
            are ready."
        speaker_model:
          description: The large speaker model that also made a voiceprint, by which
            preset=accurate knows them.
          type:
            - string
            - "null"
        enrolled_at:
          type: string
          format: date-time
        warnings:
          description: "`similar_voice` or `different_voice`. The voiceprint is stored all
            the same."
          type: array
          items:
            $ref: "#/components/schemas/EnrolmentWarning"
      required:
        - name
        - seconds
        - model
        - model_sha256
        - model_status
        - speaker_model
        - enrolled_at
      description: A speaker who has just been enrolled.
    EnrolmentWarning:
      type: object
      properties:
        code:
          type: string
          description: Stable, for programs.
        message:
          type: string
          description: What may be wrong with the result, and why.
        speaker:
          type: string
          description: The name of the person whom it is about.
      required:
        - code
        - message
        - speaker
    VoiceSource:
      type: object
      properties:
        job:
          description: The id of a job that ran with keep_voiceprints=true.
          type: string
          minLength: 1
          maxLength: 256
        session:
          description: The id of such a session, once it is finished.
          type: string
          minLength: 1
          maxLength: 256
        speaker:
          type: string
          minLength: 1
          maxLength: 64
          description: The speaker's id in its result.
      required:
        - speaker
      additionalProperties: false
    GroupPage:
      type: object
      properties:
        groups:
          type: array
          items:
            $ref: "#/components/schemas/Group"
          description: In order of name.
        next_cursor:
          description: null on the last page.
          type:
            - string
            - "null"
      required:
        - groups
        - next_cursor
      description: A page of groups.
    Token:
      type: object
      properties:
        token:
          type: string
          description: "Send it as `Authorization: Bearer`, or as `?token=` on a WebSocket."
        expires_in:
          type: integer
        expires_at:
          type: string
          format: date-time
        group:
          type: string
      required:
        - token
        - expires_in
        - expires_at
      description: A short-lived stand-in for a key, which reaches only the jobs and
        sessions that it creates.
    Problem:
      type: object
      properties:
        title:
          type: string
        status:
          type: integer
        code:
          type: string
          description: Stable, for programs.
        detail:
          type: string
          description: The cause in words.
      required:
        - title
        - status
        - code
        - detail
      description: An HTTP error (RFC 9457).
    Transcription:
      anyOf:
        - $ref: "#/components/schemas/VerboseTranscription"
        - $ref: "#/components/schemas/DiarizedTranscription"
        - $ref: "#/components/schemas/PlainTranscription"
    PlainTranscription:
      type: object
      properties:
        text:
          type: string
        usage:
          $ref: "#/components/schemas/Usage"
      required:
        - text
        - usage
    VerboseTranscription:
      type: object
      properties:
        task:
          type: string
          enum:
            - transcribe
        duration:
          type: number
        text:
          type: string
        usage:
          $ref: "#/components/schemas/Usage"
        language:
          type: string
        segments:
          type: array
          items:
            $ref: "#/components/schemas/VerboseTranscriptionSegment"
        words:
          type: array
          items:
            $ref: "#/components/schemas/VerboseTranscriptionWord"
      required:
        - task
        - duration
        - text
        - usage
        - language
    DiarizedTranscription:
      type: object
      properties:
        task:
          type: string
          enum:
            - transcribe
        duration:
          type: number
        text:
          type: string
        usage:
          $ref: "#/components/schemas/Usage"
        segments:
          type: array
          items:
            $ref: "#/components/schemas/DiarizedTranscriptionSegment"
      required:
        - task
        - duration
        - text
        - usage
        - segments
    OpenAiError:
      type: object
      properties:
        error:
          $ref: "#/components/schemas/OpenAiErrorDetail"
      required:
        - error
    OpenAiErrorDetail:
      type: object
      properties:
        message:
          type: string
        type:
          type: string
        param:
          type:
            - string
            - "null"
        code:
          type: string
      required:
        - message
        - type
        - param
        - code
    ProducedBy:
      type: object
      properties:
        version:
          type: string
        model:
          description: null for a method that uses no pre-trained model.
          type:
            - string
            - "null"
        networks:
          $ref: "#/components/schemas/Networks"
        options:
          type: object
          propertyNames:
            type: string
          additionalProperties: {}
      required:
        - version
        - model
        - options
    Networks:
      description: Under preset=accurate, each pretrained network's name and the start
        of its file's SHA-256.
      type: object
      properties:
        segmentation:
          type: string
        speaker:
          type:
            - string
            - "null"
      required:
        - segmentation
        - speaker
    Word:
      type: object
      properties:
        word:
          type: string
          description: As the recogniser wrote it, which may be with a space before it.
        start:
          type: number
        end:
          type: number
        channel:
          description: The channel that it was heard on, if channels were transcribed apart.
          type: integer
      required:
        - word
        - start
        - end
    Edit:
      oneOf:
        - $ref: "#/components/schemas/NameEdit"
        - $ref: "#/components/schemas/MergeEdit"
        - $ref: "#/components/schemas/AssignEdit"
      discriminator:
        propertyName: op
        mapping:
          name: "#/components/schemas/NameEdit"
          merge: "#/components/schemas/MergeEdit"
          assign: "#/components/schemas/AssignEdit"
    NameEdit:
      type: object
      properties:
        op:
          type: string
          enum:
            - name
        speaker:
          type: string
          maxLength: 64
        name:
          anyOf:
            - type: string
              minLength: 1
              maxLength: 64
            - type: "null"
          description: null takes the name away.
      required:
        - op
        - speaker
        - name
      additionalProperties: false
    MergeEdit:
      type: object
      properties:
        op:
          type: string
          enum:
            - merge
        speaker:
          type: string
          maxLength: 64
        into:
          type: string
          maxLength: 64
          description: The speaker who stays.
      required:
        - op
        - speaker
        - into
      additionalProperties: false
    AssignEdit:
      type: object
      properties:
        op:
          type: string
          enum:
            - assign
        start:
          type: number
        end:
          type: number
        speaker:
          anyOf:
            - type: string
              maxLength: 64
            - type: "null"
          description: An id, "new" for a new speaker, or null for nobody.
        from:
          description: Moves only this speaker's speech, and leaves the rest of the
            stretch as it is.
          type: string
          maxLength: 64
      required:
        - op
        - start
        - end
        - speaker
      additionalProperties: false
    GapMessage:
      type: object
      properties:
        type:
          type: string
          enum:
            - gap
        seconds:
          type: number
          minimum: 0
          maximum: 14400
      required:
        - type
        - seconds
      additionalProperties: false
      description: That much audio is missing; time moves on.
    KeepaliveMessage:
      type: object
      properties:
        type:
          type: string
          enum:
            - keepalive
      required:
        - type
      additionalProperties: false
      description: Holds an idle session open.
    EnrolMessage:
      type: object
      properties:
        type:
          type: string
          enum:
            - enrol
        speaker:
          type: string
        name:
          type: string
          minLength: 1
          maxLength: 64
      required:
        - type
        - speaker
        - name
      additionalProperties: false
      description: Stores that speaker's voice in the session's `group`. A `speaker`
        message with the name confirms it.
    FlushMessage:
      type: object
      properties:
        type:
          type: string
          enum:
            - flush
        id:
          description: Any whole number, which the answer repeats.
          type: integer
      required:
        - type
      additionalProperties: false
      description: Labels all the audio sent so far, now. `flushed` follows those
        labels, and the stream goes on.
    SnapshotMessage:
      type: object
      properties:
        type:
          type: string
          enum:
            - snapshot
      required:
        - type
      additionalProperties: false
      description: Asks for a result with `final` false; the stream goes on.
    AckMessage:
      type: object
      properties:
        type:
          type: string
          enum:
            - ack
      required:
        - type
      additionalProperties: false
      description: Asks how much the server has, which need not be kept for a resume.
    EndMessage:
      type: object
      properties:
        type:
          type: string
          enum:
            - end
      required:
        - type
      additionalProperties: false
      description: No more audio.
    ReadyMessage:
      type: object
      properties:
        type:
          type: string
          enum:
            - ready
        session:
          type: string
          description: The session's id, as the server's logs give it.
        resume:
          type: string
          description: A secret that lets a new connection go on with this session.
        resume_seconds:
          type: number
          description: How long the session waits for that connection.
        received_bytes:
          type: integer
          description: Bytes of audio that the server has.
        received_texts:
          type: integer
          description: Text messages that the server has, of any type, valid or not.
        options:
          type: object
          propertyNames:
            type: string
          additionalProperties: {}
          description: The audio format and the options, defaults filled in.
      required:
        - type
        - session
        - resume
        - resume_seconds
        - received_bytes
        - received_texts
        - options
      description: The first message of a connection.
    SpeakerMessage:
      type: object
      properties:
        type:
          type: string
          enum:
            - speaker
        id:
          type: string
        name:
          type: string
        channel:
          description: The channel they speak on, counted from 0.
          type: integer
        gender:
          description: An estimate from the voice.
          type: string
          enum:
            - male
            - female
        merged_into:
          description: The id that stays, if this speaker has proved to be the same person.
          type: string
      required:
        - type
        - id
      description: Sent before an id's first use, and again when more is known of it.
    SegmentsMessage:
      type: object
      properties:
        type:
          type: string
          enum:
            - segments
        from:
          type: number
        to:
          type: number
        settled_to:
          type: number
          description: Labels before this time are settled, and change only if two
            speakers prove to be one.
        segments:
          type: array
          items:
            $ref: "#/components/schemas/Segment"
      required:
        - type
        - from
        - to
        - settled_to
        - segments
      description: Replaces whatever the client holds between `from` and `to`.
    PhaseMessage:
      type: object
      properties:
        type:
          type: string
          enum:
            - phase
        phase:
          type: string
          enum:
            - collecting
            - training
            - following
            - finished
      required:
        - type
        - phase
      description: Sent by a method that trains on the stream, each time it moves on.
        Labels come once it is following.
    ResultMessage:
      type: object
      properties:
        type:
          type: string
          enum:
            - result
        final:
          type: boolean
        ended_by:
          description: "Why the server ended the audio, if it did: `shutting_down` or
            `disconnected`."
          type: string
        duration:
          type: number
          description: Seconds of audio, gaps included.
        external_id:
          type: string
        speakers:
          type: array
          items:
            $ref: "#/components/schemas/Speaker"
        segments:
          type: array
          items:
            $ref: "#/components/schemas/Segment"
          description: Speech only, sorted by start.
        language:
          description: The language of the words, as the recogniser names it.
          type: string
        utterances:
          description: Who said what, turn by turn, if the words are known.
          type: array
          items:
            $ref: "#/components/schemas/Utterance"
        corrected:
          description: The stretches that edits have assigned. The words in them go to
            whoever was chosen.
          type: array
          items:
            $ref: "#/components/schemas/Stretch"
        overlap_seconds:
          type: number
        silence_seconds:
          type: number
        warnings:
          description: What could not be put right. It is left out if there is nothing.
          type: array
          items:
            $ref: "#/components/schemas/ResultWarning"
        produced_by:
          $ref: "#/components/schemas/ProducedBy"
      required:
        - type
        - final
        - duration
        - speakers
        - segments
        - overlap_seconds
        - silence_seconds
        - produced_by
      description: The labels so far. After a final one the server closes with 1000.
    ServerAckMessage:
      type: object
      properties:
        type:
          type: string
          enum:
            - ack
        received_bytes:
          type: integer
          description: Bytes of audio that the server has.
        received_texts:
          type: integer
          description: Text messages that the server has, of any type, valid or not.
      required:
        - type
        - received_bytes
        - received_texts
      description: The answer to an `ack`.
    FlushedMessage:
      type: object
      properties:
        type:
          type: string
          enum:
            - flushed
        to:
          type: number
          description: The time up to which labels have been sent.
        id:
          description: That of the `flush`, if it had one.
          type: integer
      required:
        - type
        - to
      description: The answer to a `flush`. A connection that resumes the session is
        sent the last one again.
    DrainingMessage:
      type: object
      properties:
        type:
          type: string
          enum:
            - draining
        seconds:
          type: number
      required:
        - type
        - seconds
      description: The server is stopping, and will finish the session in that many seconds.
    ErrorMessage:
      type: object
      properties:
        type:
          type: string
          enum:
            - error
        code:
          type: string
          description: Stable, for programs.
        message:
          type: string
          description: The cause in words.
        fatal:
          type: boolean
          description: Whether the server closes next. If not, one message was ignored.
        retry_after:
          description: Seconds to wait before trying again, if that may help.
          type: number
      required:
        - type
        - code
        - message
        - fatal
      description: Something was refused or went wrong.
    Group:
      type: object
      properties:
        name:
          type: string
        speakers:
          type: integer
          description: How many are enrolled in it.
        model:
          type: string
          description: The model that it is pinned to.
      required:
        - name
        - speakers
        - model
    Usage:
      type: object
      properties:
        type:
          type: string
          enum:
            - duration
        seconds:
          type: number
      required:
        - type
        - seconds
    VerboseTranscriptionSegment:
      type: object
      properties:
        id:
          type: integer
        start:
          type: number
        end:
          type: number
        text:
          type: string
        speaker:
          type: string
      required:
        - id
        - start
        - end
        - text
        - speaker
      additionalProperties: {}
    VerboseTranscriptionWord:
      type: object
      properties:
        word:
          type: string
        start:
          type: number
        end:
          type: number
        speaker:
          type: string
      required:
        - word
        - start
        - end
        - speaker
    DiarizedTranscriptionSegment:
      type: object
      properties:
        type:
          type: string
          enum:
            - transcript.text.segment
        id:
          type: string
        start:
          type: number
        end:
          type: number
        text:
          type: string
        speaker:
          type: string
      required:
        - type
        - id
        - start
        - end
        - text
        - speaker
    CreateJobForm:
      type: object
      properties:
        file:
          type: string
          format: binary
          minLength: 1
          description: Any audio or video file, or one for each participant. Options may
            also be fields of the form.
    CreateJobRequest:
      type: object
      properties:
        url:
          anyOf:
            - type: string
              maxLength: 8192
              format: uri
            - minItems: 1
              maxItems: 16
              type: array
              items:
                type: string
                maxLength: 8192
                format: uri
          description: Where to download the recording from, in place of an upload.
            Several are a file for each participant.
        wait:
          description: Seconds to wait for the job to finish before answering.
          type: number
          minimum: 0
          maximum: 3600
        webhook_url:
          description: Gets the finished job, signed as Standard Webhooks specifies.
          type: string
          maxLength: 2048
          format: uri
        mode:
          description: "open: any number of speakers. telephone: a call, in which two are
            expected. The default is `open`."
          type: string
          enum:
            - open
            - telephone
        preset:
          description: "tuned: fast, and needs no download. accurate: adds pretrained
            networks. paper: the published method. The default is `tuned`."
          type: string
          enum:
            - tuned
            - accurate
            - paper
        split_channels:
          description: Diarizes each channel alone, instead of mixing them. The default is
            `false`.
          type: boolean
        channel_names:
          description: A name for each channel, such as customer,agent, which its speakers
            carry. Implies split_channels.
          minItems: 1
          maxItems: 16
          type: array
          items:
            type: string
            maxLength: 64
            pattern: ^[^,]+$
        external_id:
          description: Your own id, echoed in the result.
          type: string
          minLength: 1
          maxLength: 256
        model:
          description: A built-in model by its id; on the command line, also a model file.
          type: string
          minLength: 1
          maxLength: 4096
        speakers:
          description: How many people speak, if you know.
          type: integer
          minimum: 1
          maximum: 100
        min_speakers:
          description: The fewest people who speak.
          type: integer
          minimum: 1
          maximum: 100
        max_speakers:
          description: The most people that may speak.
          type: integer
          minimum: 1
          maximum: 100
        overlap:
          description: With false, only one speaker is reported at a time. The default is
            `true`.
          type: boolean
        gender:
          description: Adds male or female to each speaker, as an estimate from the voice.
            The default is `false`.
          type: boolean
        group:
          description: Names the speakers who are enrolled in this group.
          type: string
          minLength: 1
          maxLength: 64
        keep_voiceprints:
          description: A server keeps each speaker's voiceprint with the result, to enrol
            from later.
          type: boolean
        tau:
          description: The relevance factor of the open-set paper. A lower one adapts
            faster. The default is `135`.
          type: number
          minimum: 1
          maximum: 1000000
        max_segment:
          description: The longest segment of the open-set paper, in seconds. The default
            is `2`.
          type: number
          minimum: 0.5
          maximum: 10
        new_speakers:
          description: For the open-set paper. With false, the only labels are male and
            female. The default is `true`.
          type: boolean
        its_seconds:
          description: Seconds at the start of the call that the telephone paper trains
            on, or all. The default is `120`.
          anyOf:
            - type: number
              minimum: 5
              maximum: 7200
            - type: string
              enum:
                - all
        min_duration:
          description: The shortest turn or pause of the telephone paper, in seconds. The
            default is `0.5`.
          type: number
          minimum: 0.01
          maximum: 2
        deltas:
          description: Adds the slopes of the cepstra to the features of the telephone
            paper. The default is `false`.
          type: boolean
        seed:
          description: Seeds the random choices of the telephone paper. The default is `0`.
          type: integer
          minimum: 0
          maximum: 2147483647
        transcribe:
          description: Adds the words, from the recogniser at WHOSPOKE_ASR_URL.
          type: boolean
        language:
          description: The spoken language, such as en. Without it, the recogniser decides.
          type: string
      required:
        - url
      additionalProperties: false
    ListJobEditsResponse:
      type: object
      properties:
        steps:
          type: array
          items:
            $ref: "#/components/schemas/EditStep"
      required:
        - steps
      description: Oldest first.
    LabelJobTranscriptForm:
      type: object
      properties:
        file:
          type: string
          format: binary
          minLength: 1
          description: A recogniser's JSON, SRT or WebVTT.
      required:
        - file
    GetWebhookSecretResponse:
      type: object
      properties:
        secret:
          type: string
      required:
        - secret
      description: For any Standard Webhooks library.
    CreateTranscriptionForm:
      type: object
      properties:
        file:
          type: string
          format: binary
          minLength: 1
          description: Any audio or video file. OpenAI's parameters are fields of the form.
      required:
        - file
    ListModelsResponse:
      type: object
      properties:
        models:
          type: array
          items:
            $ref: "#/components/schemas/Model"
      required:
        - models
      description: Built-in models come first.
    ImportModelForm:
      type: object
      properties:
        file:
          type: string
          format: binary
          minLength: 1
          description: A file made by `whospoke train`.
      required:
        - file
    EnrolSpeakerForm:
      type: object
      properties:
        file:
          type: string
          format: binary
          minLength: 1
          description: A recording in which that person speaks most.
      required:
        - file
    RenameSpeakerRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 64
          description: The new name.
      required:
        - name
      additionalProperties: false
    ListSpeakersResponse:
      type: object
      properties:
        speakers:
          type: array
          items:
            $ref: "#/components/schemas/EnrolledSpeaker"
      required:
        - speakers
      description: In order of name.
    HealthResponse:
      type: object
      properties:
        status:
          type: string
          enum:
            - ok
      required:
        - status
      description: All is well.
    GetDefaultsResponse:
      type: object
      properties:
        preset:
          type: string
          enum:
            - tuned
            - accurate
            - paper
        can_transcribe:
          type: boolean
          description: Whether a recogniser is set, which transcribe=true needs.
      required:
        - preset
        - can_transcribe
      description: What a request gets if it does not say, and what it may ask for.
    JobWebhookRequest:
      type: object
      properties:
        type:
          type: string
          enum:
            - job.succeeded
            - job.failed
            - job.canceled
        timestamp:
          type: string
          format: date-time
          description: When the job ended.
        data:
          $ref: "#/components/schemas/Job"
          description: The job with its result, and without its `webhook` field.
      required:
        - type
        - timestamp
        - data
    SessionWebhookRequest:
      type: object
      properties:
        type:
          type: string
          enum:
            - session.finished
            - session.failed
        timestamp:
          type: string
          format: date-time
          description: When the session ended.
        data:
          $ref: "#/components/schemas/Session"
          description: The session with its result, and without its `webhook` field.
      required:
        - type
        - timestamp
        - data
  securitySchemes:
    key:
      type: http
      scheme: bearer
      description: A key or a token, if the server has keys.
paths:
  /stream:
    get:
      operationId: stream
      summary: Diarize live audio over a WebSocket
      description: "Binary messages are audio, cut anywhere. Text messages are JSON:
        `ClientMessage` one way, `ServerMessage` the other. A browser cannot
        read a refused handshake, so a bad parameter or key comes back as an
        `error` message."
      parameters:
        - schema:
            type: integer
            minimum: 8000
            maximum: 96000
          in: query
          name: sample_rate
          required: false
          description: Samples per second. The default is `16000`.
        - schema:
            type: string
            enum:
              - pcm_s16le
              - pcm_f32le
              - mulaw
              - alaw
          in: query
          name: encoding
          required: false
          description: How a sample is stored. The default is `pcm_s16le`.
        - schema:
            type: integer
            minimum: 1
            maximum: 16
          in: query
          name: channels
          required: false
          description: Interleaved channels. The default is `1`.
        - schema:
            type: string
            enum:
              - open
              - telephone
          in: query
          name: mode
          required: false
          description: "open: any number of speakers. telephone: a call, in which two are
            expected. The default is `open`."
        - schema:
            type: string
            enum:
              - tuned
              - accurate
              - paper
          in: query
          name: preset
          required: false
          description: "tuned: fast, and needs no download. accurate: adds pretrained
            networks. paper: the published method. The default is `tuned`."
        - schema:
            type: boolean
          in: query
          name: split_channels
          required: false
          description: Diarizes each channel alone, instead of mixing them. The default is
            `false`.
        - schema:
            minItems: 1
            maxItems: 16
            type: array
            items:
              type: string
              maxLength: 64
              pattern: ^[^,]+$
          in: query
          name: channel_names
          required: false
          description: A name for each channel, such as customer,agent, which its speakers
            carry. Implies split_channels.
        - schema:
            type: string
            minLength: 1
            maxLength: 256
          in: query
          name: external_id
          required: false
          description: Your own id, echoed in the result.
        - schema:
            type: string
            minLength: 1
            maxLength: 4096
          in: query
          name: model
          required: false
          description: A built-in model by its id; on the command line, also a model file.
        - schema:
            type: integer
            minimum: 1
            maximum: 100
          in: query
          name: speakers
          required: false
          description: How many people speak, if you know.
        - schema:
            type: integer
            minimum: 1
            maximum: 100
          in: query
          name: min_speakers
          required: false
          description: The fewest people who speak.
        - schema:
            type: integer
            minimum: 1
            maximum: 100
          in: query
          name: max_speakers
          required: false
          description: The most people that may speak.
        - schema:
            type: number
            minimum: 0.25
            maximum: 5
          in: query
          name: latency
          required: false
          description: The most seconds that live labels trail the audio. The default is
            `1`.
        - schema:
            type: boolean
          in: query
          name: revise
          required: false
          description: With false, a live label is never changed once it is sent. The
            default is `true`.
        - schema:
            type: boolean
          in: query
          name: overlap
          required: false
          description: With false, only one speaker is reported at a time. The default is
            `true`.
        - schema:
            type: boolean
          in: query
          name: gender
          required: false
          description: Adds male or female to each speaker, as an estimate from the voice.
            The default is `false`.
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: query
          name: group
          required: false
          description: Names the speakers who are enrolled in this group.
        - schema:
            type: boolean
          in: query
          name: keep_voiceprints
          required: false
          description: A server keeps each speaker's voiceprint with the result, to enrol
            from later.
        - schema:
            type: number
            minimum: 1
            maximum: 1000000
          in: query
          name: tau
          required: false
          description: The relevance factor of the open-set paper. A lower one adapts
            faster. The default is `135`.
        - schema:
            type: number
            minimum: 0.5
            maximum: 10
          in: query
          name: max_segment
          required: false
          description: The longest segment of the open-set paper, in seconds. The default
            is `2`.
        - schema:
            type: boolean
          in: query
          name: new_speakers
          required: false
          description: For the open-set paper. With false, the only labels are male and
            female. The default is `true`.
        - schema:
            type: string
          in: query
          name: its_seconds
          required: false
          description: Seconds at the start of the call that the telephone paper trains
            on, or all. The default is `120`.
        - schema:
            type: number
            minimum: 0.01
            maximum: 2
          in: query
          name: min_duration
          required: false
          description: The shortest turn or pause of the telephone paper, in seconds. The
            default is `0.5`.
        - schema:
            type: boolean
          in: query
          name: deltas
          required: false
          description: Adds the slopes of the cepstra to the features of the telephone
            paper. The default is `false`.
        - schema:
            type: integer
            minimum: 0
            maximum: 2147483647
          in: query
          name: seed
          required: false
          description: Seeds the random choices of the telephone paper. The default is `0`.
        - schema:
            type: string
            maxLength: 2048
            format: uri
          in: query
          name: webhook_url
          required: false
          description: Gets the finished session, signed as Standard Webhooks specifies.
        - schema:
            type: string
          in: query
          name: resume
          required: false
          description: The secret from `ready`, to go on with that session. Other options
            are then ignored.
      responses:
        "101":
          description: The WebSocket is open.
        "426":
          description: The request was not a WebSocket handshake.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "503":
          description: The request was not upgraded, and the server is full or shutting
            down.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /jobs:
    post:
      operationId: createJob
      summary: Diarize a recording
      tags:
        - jobs
      requestBody:
        required: false
        content:
          multipart/form-data:
            schema:
              $ref: "#/components/schemas/CreateJobForm"
          application/octet-stream:
            schema:
              type: string
              format: binary
              minLength: 1
              description: Any audio or video file, or one for each participant. Options may
                also be fields of the form.
        description: In place of a file, the body may be a `CreateJobRequest` as JSON.
      parameters:
        - schema:
            type: string
            maxLength: 8192
            format: uri
          in: query
          name: url
          required: false
          description: Where to download the recording from, in place of an upload.
        - schema:
            type: number
            minimum: 0
            maximum: 3600
          in: query
          name: wait
          required: false
          description: Seconds to wait for the job to finish before answering.
        - schema:
            type: string
            maxLength: 2048
            format: uri
          in: query
          name: webhook_url
          required: false
          description: Gets the finished job, signed as Standard Webhooks specifies.
        - schema:
            type: string
            enum:
              - open
              - telephone
          in: query
          name: mode
          required: false
          description: "open: any number of speakers. telephone: a call, in which two are
            expected. The default is `open`."
        - schema:
            type: string
            enum:
              - tuned
              - accurate
              - paper
          in: query
          name: preset
          required: false
          description: "tuned: fast, and needs no download. accurate: adds pretrained
            networks. paper: the published method. The default is `tuned`."
        - schema:
            type: boolean
          in: query
          name: split_channels
          required: false
          description: Diarizes each channel alone, instead of mixing them. The default is
            `false`.
        - schema:
            minItems: 1
            maxItems: 16
            type: array
            items:
              type: string
              maxLength: 64
              pattern: ^[^,]+$
          in: query
          name: channel_names
          required: false
          description: A name for each channel, such as customer,agent, which its speakers
            carry. Implies split_channels.
        - schema:
            type: string
            minLength: 1
            maxLength: 256
          in: query
          name: external_id
          required: false
          description: Your own id, echoed in the result.
        - schema:
            type: string
            minLength: 1
            maxLength: 4096
          in: query
          name: model
          required: false
          description: A built-in model by its id; on the command line, also a model file.
        - schema:
            type: integer
            minimum: 1
            maximum: 100
          in: query
          name: speakers
          required: false
          description: How many people speak, if you know.
        - schema:
            type: integer
            minimum: 1
            maximum: 100
          in: query
          name: min_speakers
          required: false
          description: The fewest people who speak.
        - schema:
            type: integer
            minimum: 1
            maximum: 100
          in: query
          name: max_speakers
          required: false
          description: The most people that may speak.
        - schema:
            type: boolean
          in: query
          name: overlap
          required: false
          description: With false, only one speaker is reported at a time. The default is
            `true`.
        - schema:
            type: boolean
          in: query
          name: gender
          required: false
          description: Adds male or female to each speaker, as an estimate from the voice.
            The default is `false`.
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: query
          name: group
          required: false
          description: Names the speakers who are enrolled in this group.
        - schema:
            type: boolean
          in: query
          name: keep_voiceprints
          required: false
          description: A server keeps each speaker's voiceprint with the result, to enrol
            from later.
        - schema:
            type: number
            minimum: 1
            maximum: 1000000
          in: query
          name: tau
          required: false
          description: The relevance factor of the open-set paper. A lower one adapts
            faster. The default is `135`.
        - schema:
            type: number
            minimum: 0.5
            maximum: 10
          in: query
          name: max_segment
          required: false
          description: The longest segment of the open-set paper, in seconds. The default
            is `2`.
        - schema:
            type: boolean
          in: query
          name: new_speakers
          required: false
          description: For the open-set paper. With false, the only labels are male and
            female. The default is `true`.
        - schema:
            type: string
          in: query
          name: its_seconds
          required: false
          description: Seconds at the start of the call that the telephone paper trains
            on, or all. The default is `120`.
        - schema:
            type: number
            minimum: 0.01
            maximum: 2
          in: query
          name: min_duration
          required: false
          description: The shortest turn or pause of the telephone paper, in seconds. The
            default is `0.5`.
        - schema:
            type: boolean
          in: query
          name: deltas
          required: false
          description: Adds the slopes of the cepstra to the features of the telephone
            paper. The default is `false`.
        - schema:
            type: integer
            minimum: 0
            maximum: 2147483647
          in: query
          name: seed
          required: false
          description: Seeds the random choices of the telephone paper. The default is `0`.
        - schema:
            type: boolean
          in: query
          name: transcribe
          required: false
          description: Adds the words, from the recogniser at WHOSPOKE_ASR_URL.
        - schema:
            type: string
          in: query
          name: language
          required: false
          description: The spoken language, such as en. Without it, the recogniser decides.
        - schema:
            type: string
            pattern: ^[\x20-\x7e]{1,255}$
          in: header
          name: idempotency-key
          required: false
          description: An upload that repeats a key, with the same audio and options, gets
            the first job again.
      responses:
        "200":
          description: A recording to diarize, and how far it has come.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
        "202":
          description: Accepted, and may not be finished yet. A recording to diarize, and
            how far it has come.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    get:
      operationId: listJobs
      summary: List your jobs
      tags:
        - jobs
      parameters:
        - schema:
            type: string
            enum:
              - queued
              - running
              - succeeded
              - failed
              - canceled
          in: query
          name: status
          required: false
          description: Only jobs in this state.
        - schema:
            type: string
            minLength: 1
            maxLength: 256
          in: query
          name: external_id
          required: false
          description: Only jobs with this id of yours.
        - schema:
            type: string
            minLength: 1
            maxLength: 256
          in: query
          name: search
          required: false
          description: Only jobs with this text in their file name, external id or id.
        - schema:
            type: integer
            minimum: 1
            maximum: 1000
          in: query
          name: limit
          required: false
          description: The most jobs on a page. The default is `50`.
        - schema:
            type: string
            pattern: ^[0-9]{1,15}_([a-z0-9-]{1,63}\.)?[0-9a-f-]{36}$
          in: query
          name: cursor
          required: false
          description: The `next_cursor` of the page before.
      responses:
        "200":
          description: A page of jobs.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/JobPage"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /jobs/{id}:
    get:
      operationId: getJob
      summary: A job, with its result or error once it is finished
      tags:
        - jobs
      parameters:
        - schema:
            type: number
            minimum: 0
            maximum: 3600
          in: query
          name: wait
          required: false
          description: Seconds to wait for the job to finish before answering.
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
      responses:
        "200":
          description: A recording to diarize, and how far it has come.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    delete:
      operationId: deleteJob
      summary: Stop a job, and erase its audio, result and record
      tags:
        - jobs
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
      responses:
        "204":
          description: Erased.
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /jobs/{id}/cancel:
    post:
      operationId: cancelJob
      summary: Stop a job and keep its record
      tags:
        - jobs
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
      responses:
        "200":
          description: A recording to diarize, and how far it has come.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /jobs/{id}/result:
    get:
      operationId: getJobResult
      summary: A job's result as a file
      tags:
        - jobs
      parameters:
        - schema:
            type: string
            enum:
              - json
              - rttm
              - vtt
              - srt
              - csv
              - textgrid
              - text
          in: query
          name: format
          required: false
          description: How to write it. The default is `json`.
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
      responses:
        "200":
          description: The result, with an ETag for If-Match.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
            application/json:
              schema:
                $ref: "#/components/schemas/Result"
            text/plain:
              schema:
                type: string
            text/vtt:
              schema:
                type: string
            application/x-subrip:
              schema:
                type: string
            text/csv:
              schema:
                type: string
            text/praat-textgrid:
              schema:
                type: string
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    patch:
      operationId: editJobResult
      summary: Name, merge and reassign speakers
      tags:
        - jobs
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/EditRequest"
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
        - schema:
            type: string
          in: header
          name: if-match
          required: false
          description: The ETag that you last saw. If the result has changed, you get 412.
      responses:
        "200":
          description: Who spoke when.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Result"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /jobs/{id}/result/undo:
    post:
      operationId: undoJobEdits
      summary: Take back a result's last edits
      tags:
        - jobs
      parameters:
        - schema:
            type: string
          in: query
          name: steps
          required: false
          description: How many steps to take back. all gives the original result. The
            default is `1`.
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
        - schema:
            type: string
          in: header
          name: if-match
          required: false
          description: The ETag that you last saw. If the result has changed, you get 412.
      responses:
        "200":
          description: Who spoke when.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Result"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /jobs/{id}/result/edits:
    get:
      operationId: listJobEdits
      summary: List a result's edits
      tags:
        - jobs
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
      responses:
        "200":
          description: Oldest first.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ListJobEditsResponse"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /jobs/{id}/transcript:
    post:
      operationId: labelJobTranscript
      summary: Put a speaker on each word or cue of a transcript
      tags:
        - jobs
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              $ref: "#/components/schemas/LabelJobTranscriptForm"
          application/octet-stream:
            schema:
              type: string
              format: binary
              minLength: 1
              description: A recogniser's JSON, SRT or WebVTT.
      parameters:
        - schema:
            type: string
            enum:
              - json
              - srt
              - vtt
              - text
          in: query
          name: format
          required: false
          description: How to write it; by default as it came.
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id.
      responses:
        "200":
          description: The transcript.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
            application/json:
              schema: {}
            text/plain:
              schema:
                type: string
            text/vtt:
              schema:
                type: string
            application/x-subrip:
              schema:
                type: string
            text/csv:
              schema:
                type: string
            text/praat-textgrid:
              schema:
                type: string
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /webhook-secret:
    get:
      operationId: getWebhookSecret
      summary: The secret that signs your webhooks
      tags:
        - jobs
      responses:
        "200":
          description: For any Standard Webhooks library.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/GetWebhookSecretResponse"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/audio/transcriptions:
    post:
      operationId: createTranscription
      summary: Transcribe and diarize a recording, as OpenAI's API does
      tags:
        - jobs
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              $ref: "#/components/schemas/CreateTranscriptionForm"
          application/octet-stream:
            schema:
              type: string
              format: binary
              minLength: 1
              description: Any audio or video file. OpenAI's parameters are fields of the
                form.
      responses:
        "200":
          description: The transcript, in the `response_format`, or as events with `stream`.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
            application/json:
              schema:
                $ref: "#/components/schemas/Transcription"
            text/plain:
              schema:
                type: string
            text/event-stream:
              schema:
                type: string
        4XX:
          description: Refused or failed, in OpenAI's shape.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/OpenAiError"
        5XX:
          description: Refused or failed, in OpenAI's shape.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/OpenAiError"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /sessions:
    get:
      operationId: listSessions
      summary: List your live and recently finished sessions
      tags:
        - sessions
      parameters:
        - schema:
            type: string
            enum:
              - live
              - disconnected
              - finished
              - failed
          in: query
          name: status
          required: false
          description: Only sessions in this state.
        - schema:
            type: string
            minLength: 1
            maxLength: 256
          in: query
          name: external_id
          required: false
          description: Only sessions with this id of yours.
        - schema:
            type: integer
            minimum: 1
            maximum: 1000
          in: query
          name: limit
          required: false
          description: The most sessions on a page. The default is `50`.
        - schema:
            type: string
            pattern: ^[0-9]{1,15}_([a-z0-9-]{1,63}\.)?[0-9a-f-]{36}$
          in: query
          name: cursor
          required: false
          description: The `next_cursor` of the page before.
      responses:
        "200":
          description: A page of sessions.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SessionPage"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /sessions/{id}:
    get:
      operationId: getSession
      summary: A session, with its labels so far
      tags:
        - sessions
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The session's id.
      responses:
        "200":
          description: A live or recently finished session.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Session"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    delete:
      operationId: deleteSession
      summary: End a session, and erase its result and record
      tags:
        - sessions
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The session's id.
      responses:
        "204":
          description: Erased.
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /sessions/{id}/result:
    get:
      operationId: getSessionResult
      summary: A session's result as a file
      tags:
        - sessions
      parameters:
        - schema:
            type: string
            enum:
              - json
              - rttm
              - vtt
              - srt
              - csv
              - textgrid
              - text
          in: query
          name: format
          required: false
          description: How to write it. The default is `json`.
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The session's id.
      responses:
        "200":
          description: The result, with an ETag for If-Match.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
            application/json:
              schema:
                $ref: "#/components/schemas/Result"
            text/plain:
              schema:
                type: string
            text/vtt:
              schema:
                type: string
            application/x-subrip:
              schema:
                type: string
            text/csv:
              schema:
                type: string
            text/praat-textgrid:
              schema:
                type: string
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    patch:
      operationId: editSessionResult
      summary: Name, merge and reassign speakers
      tags:
        - sessions
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/EditRequest"
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The session's id.
        - schema:
            type: string
          in: header
          name: if-match
          required: false
          description: The ETag that you last saw. If the result has changed, you get 412.
      responses:
        "200":
          description: Who spoke when.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Result"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /sessions/{id}/result/undo:
    post:
      operationId: undoSessionEdits
      summary: Take back a result's last edits
      tags:
        - sessions
      parameters:
        - schema:
            type: string
          in: query
          name: steps
          required: false
          description: How many steps to take back. all gives the original result. The
            default is `1`.
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The session's id.
        - schema:
            type: string
          in: header
          name: if-match
          required: false
          description: The ETag that you last saw. If the result has changed, you get 412.
      responses:
        "200":
          description: Who spoke when.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Result"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /sessions/{id}/result/edits:
    get:
      operationId: listSessionEdits
      summary: List a result's edits
      tags:
        - sessions
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The session's id.
      responses:
        "200":
          description: Oldest first.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ListJobEditsResponse"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /sessions/{id}/transcript:
    post:
      operationId: labelSessionTranscript
      summary: Put a speaker on each word or cue of a transcript
      tags:
        - sessions
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              $ref: "#/components/schemas/LabelJobTranscriptForm"
          application/octet-stream:
            schema:
              type: string
              format: binary
              minLength: 1
              description: A recogniser's JSON, SRT or WebVTT.
      parameters:
        - schema:
            type: string
            enum:
              - json
              - srt
              - vtt
              - text
          in: query
          name: format
          required: false
          description: How to write it; by default as it came.
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The session's id.
      responses:
        "200":
          description: The transcript.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
            application/json:
              schema: {}
            text/plain:
              schema:
                type: string
            text/vtt:
              schema:
                type: string
            application/x-subrip:
              schema:
                type: string
            text/csv:
              schema:
                type: string
            text/praat-textgrid:
              schema:
                type: string
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /sessions/{id}/events:
    get:
      operationId: watchSession
      summary: Follow a session's messages over a WebSocket
      tags:
        - sessions
      description: Sends `ServerMessage`s, starting with the speakers and the timeline
        so far.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The session's id.
      responses:
        "101":
          description: The WebSocket is open.
        "426":
          description: The request was not a WebSocket handshake.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /stream/twilio:
    get:
      operationId: streamTwilio
      summary: Diarize a call from Twilio Media Streams
      description: A WebSocket for TwiML's `<Stream>`. The options of `/stream`,
        `webhook_url` and `token` come as custom parameters. Results go to
        `/sessions` and to the webhook.
      responses:
        "101":
          description: The WebSocket is open.
        "426":
          description: The request was not a WebSocket handshake.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /stream/telnyx:
    get:
      operationId: streamTelnyx
      summary: Diarize a call from Telnyx Media Streaming
      description: A WebSocket for `stream_url`. The options of `/stream` come in the
        query or as custom parameters, and a key or token as
        `stream_auth_token`. Results go to `/sessions` and to the webhook.
      responses:
        "101":
          description: The WebSocket is open.
        "426":
          description: The request was not a WebSocket handshake.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /stream/vonage:
    get:
      operationId: streamVonage
      summary: Diarize a call from the Vonage Voice API
      description: A WebSocket for an NCCO's `websocket` endpoint. The options of
        `/stream` and `token` come in the query or in the endpoint's `headers`.
        Results go to `/sessions` and to the webhook.
      responses:
        "101":
          description: The WebSocket is open.
        "426":
          description: The request was not a WebSocket handshake.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /stream/asterisk:
    get:
      operationId: streamAsterisk
      summary: Diarize a call from Asterisk's chan_websocket
      description: A WebSocket for `Dial(WebSocket/…)`. The options of `/stream` come
        in the query, and a key or token as the password of Basic
        authentication. Results go to `/sessions` and to the webhook.
      responses:
        "101":
          description: The WebSocket is open.
        "426":
          description: The request was not a WebSocket handshake.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /stream/freeswitch:
    get:
      operationId: streamFreeSWITCH
      summary: Diarize a call from FreeSWITCH's mod_audio_stream
      description: A WebSocket for `uuid_audio_stream`. `sample_rate` (8000 by
        default), `channels` and the options of `/stream` come in the query, or
        in the metadata as a JSON object. Results go to `/sessions` and to the
        webhook.
      responses:
        "101":
          description: The WebSocket is open.
        "426":
          description: The request was not a WebSocket handshake.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /models:
    get:
      operationId: listModels
      summary: List the built-in models and your own
      tags:
        - models
      responses:
        "200":
          description: Built-in models come first.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ListModelsResponse"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /models/{id}:
    get:
      operationId: getModel
      summary: A model's card
      tags:
        - models
      parameters:
        - schema:
            type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$
          in: path
          name: id
          required: true
          description: The model's id.
      responses:
        "200":
          description: A model, and where it came from.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Model"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    put:
      operationId: importModel
      summary: Import a model, or replace one of yours
      tags:
        - models
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              $ref: "#/components/schemas/ImportModelForm"
          application/octet-stream:
            schema:
              type: string
              format: binary
              minLength: 1
              description: A file made by `whospoke train`.
      parameters:
        - schema:
            type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$
          in: path
          name: id
          required: true
          description: The model's id.
      responses:
        "200":
          description: A model, and where it came from.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Model"
        "201":
          description: Created. A model, and where it came from.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Model"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    delete:
      operationId: deleteModel
      summary: Delete one of your models
      tags:
        - models
      description: Sessions, jobs and groups that are using it keep it for as long as
        they need it.
      parameters:
        - schema:
            type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$
          in: path
          name: id
          required: true
          description: The model's id.
      responses:
        "204":
          description: Deleted.
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /models/{id}/file:
    get:
      operationId: downloadModel
      summary: A model's file
      tags:
        - models
      parameters:
        - schema:
            type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$
          in: path
          name: id
          required: true
          description: The model's id.
      responses:
        "200":
          description: The file.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /groups/{group}/speakers/{name}:
    put:
      operationId: enrolSpeaker
      summary: Enrol a speaker, or replace their voiceprint
      tags:
        - speakers
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              $ref: "#/components/schemas/EnrolSpeakerForm"
          application/octet-stream:
            schema:
              type: string
              format: binary
              minLength: 1
              description: A recording in which that person speaks most.
        description: In place of a file, the body may be a `VoiceSource` as JSON.
      parameters:
        - schema:
            type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$
          in: query
          name: model
          required: false
          description: The model to pin a new group to, if not the built-in one.
        - schema:
            type: string
            enum:
              - tuned
              - accurate
          in: query
          name: preset
          required: false
          description: For a recording. accurate adds the large speaker model, as does any
            server that already has it.
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: path
          name: group
          required: true
          description: The group's name.
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: path
          name: name
          required: true
          description: What results will call the speaker.
        - schema:
            type: string
            enum:
              - "*"
          in: header
          name: if-none-match
          required: false
          description: With *, a name that is in use gets 412, and keeps its voiceprint.
      responses:
        "200":
          description: A speaker who has just been enrolled.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Enrolment"
        "201":
          description: Created. A speaker who has just been enrolled.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Enrolment"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    post:
      operationId: addSpeech
      summary: Add more speech to a speaker's voiceprint
      tags:
        - speakers
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              $ref: "#/components/schemas/EnrolSpeakerForm"
          application/octet-stream:
            schema:
              type: string
              format: binary
              minLength: 1
              description: A recording in which that person speaks most.
        description: In place of a file, the body may be a `VoiceSource` as JSON.
      parameters:
        - schema:
            type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$
          in: query
          name: model
          required: false
          description: The model to pin a new group to, if not the built-in one.
        - schema:
            type: string
            enum:
              - tuned
              - accurate
          in: query
          name: preset
          required: false
          description: For a recording. accurate adds the large speaker model, as does any
            server that already has it.
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: path
          name: group
          required: true
          description: The group's name.
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: path
          name: name
          required: true
          description: What results will call the speaker.
      responses:
        "200":
          description: A speaker who has just been enrolled.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Enrolment"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    patch:
      operationId: renameSpeaker
      summary: Rename a speaker
      tags:
        - speakers
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/RenameSpeakerRequest"
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: path
          name: group
          required: true
          description: The group's name.
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: path
          name: name
          required: true
          description: What results will call the speaker.
      responses:
        "200":
          description: A known speaker.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/EnrolledSpeaker"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    delete:
      operationId: eraseSpeaker
      summary: Erase a speaker's voiceprint, and their name from stored results
      tags:
        - speakers
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: path
          name: group
          required: true
          description: The group's name.
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: path
          name: name
          required: true
          description: What results will call the speaker.
      responses:
        "204":
          description: Erased.
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /groups:
    get:
      operationId: listGroups
      summary: List your groups
      tags:
        - speakers
      parameters:
        - schema:
            type: integer
            minimum: 1
            maximum: 1000
          in: query
          name: limit
          required: false
          description: The most groups on a page. The default is `1000`.
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: query
          name: cursor
          required: false
          description: The `next_cursor` of the page before.
      responses:
        "200":
          description: A page of groups.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/GroupPage"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /groups/{group}/speakers:
    get:
      operationId: listSpeakers
      summary: List a group's speakers
      tags:
        - speakers
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: path
          name: group
          required: true
          description: The group's name.
      responses:
        "200":
          description: In order of name.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ListSpeakersResponse"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /tokens:
    post:
      operationId: createToken
      summary: Make a short-lived token for a browser or a call
      tags:
        - tokens
      description: The parameters may also come as a JSON object in the body.
      parameters:
        - schema:
            type: integer
            minimum: 1
            maximum: 86400
          in: query
          name: expires_in
          required: false
          description: Seconds that it lasts. An open socket outlives it. The default is
            `900`.
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: query
          name: group
          required: false
          description: The one group whose speakers it may recognise and enrol.
        - schema:
            type: integer
            minimum: 1
            maximum: 1000000
          in: query
          name: max_sessions
          required: false
          description: Sessions that it may have at once. Each split channel counts as
            one. The default is `32`.
      responses:
        "201":
          description: Created. A short-lived stand-in for a key, which reaches only the
            jobs and sessions that it creates.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Token"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /healthz:
    get:
      operationId: health
      summary: Whether the process is alive
      security: []
      responses:
        "200":
          description: All is well.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/HealthResponse"
  /readyz:
    get:
      operationId: readiness
      summary: Whether new sessions and jobs would be served
      security: []
      responses:
        "200":
          description: All is well.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/HealthResponse"
        "503":
          description: It is full, shutting down, without a worker thread, or unable to
            write to its store.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /metrics:
    get:
      operationId: metrics
      summary: Metrics for Prometheus
      responses:
        "200":
          description: The text exposition format.
          content:
            text/plain:
              schema:
                type: string
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /defaults:
    get:
      operationId: getDefaults
      summary: The options whose defaults this server's operator chose
      responses:
        "200":
          description: What a request gets if it does not say, and what it may ask for.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/GetDefaultsResponse"
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /openapi.yaml:
    get:
      operationId: openapi
      summary: This document
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
            application/yaml:
              schema:
                type: object
                additionalProperties: {}
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
webhooks:
  job:
    post:
      operationId: jobWebhook
      summary: A job that has a webhook_url has ended
      tags:
        - webhooks
      security: []
      parameters:
        - name: webhook-id
          in: header
          required: true
          description: The id of the job or session. A delivery that comes twice has the
            same id.
          schema:
            type: string
        - name: webhook-timestamp
          in: header
          required: true
          description: When this try was made, in seconds since 1970.
          schema:
            type: string
        - name: webhook-signature
          in: header
          required: true
          description: Signed as Standard Webhooks specifies, with the secret from `GET
            /webhook-secret`.
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/JobWebhookRequest"
      responses:
        "410":
          description: The server gives up on this delivery.
        2XX:
          description: The delivery is done.
        default:
          description: The server tries again later, as it does when no answer comes.
  session:
    post:
      operationId: sessionWebhook
      summary: A session that has a webhook_url has ended
      tags:
        - webhooks
      security: []
      parameters:
        - name: webhook-id
          in: header
          required: true
          description: The id of the job or session. A delivery that comes twice has the
            same id.
          schema:
            type: string
        - name: webhook-timestamp
          in: header
          required: true
          description: When this try was made, in seconds since 1970.
          schema:
            type: string
        - name: webhook-signature
          in: header
          required: true
          description: Signed as Standard Webhooks specifies, with the secret from `GET
            /webhook-secret`.
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/SessionWebhookRequest"
      responses:
        "410":
          description: The server gives up on this delivery.
        2XX:
          description: The delivery is done.
        default:
          description: The server tries again later, as it does when no answer comes.
security:
  - key: []
  - {}
