openapi: 3.1.0
info:
  title: whospoke
  description: Says who spoke when.
  version: 0.1.0
  license:
    name: MIT
components:
  schemas:
    ClientMessage:
      oneOf:
        - type: object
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
        - type: object
          properties:
            type:
              type: string
              enum:
                - keepalive
          required:
            - type
          additionalProperties: false
          description: Holds an idle session open.
        - type: object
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
        - type: object
          properties:
            type:
              type: string
              enum:
                - snapshot
          required:
            - type
          additionalProperties: false
          description: Asks for a result with `final` false; the stream goes on.
        - type: object
          properties:
            type:
              type: string
              enum:
                - ack
          required:
            - type
          additionalProperties: false
          description: Asks how much the server has, which need not be kept for a resume.
        - type: object
          properties:
            type:
              type: string
              enum:
                - end
          required:
            - type
          additionalProperties: false
          description: No more audio.
    ServerMessage:
      oneOf:
        - type: object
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
              minimum: -9007199254740991
              maximum: 9007199254740991
              description: Bytes of audio that the server has.
            received_texts:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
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
        - type: object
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
              minimum: -9007199254740991
              maximum: 9007199254740991
            gender:
              description: An estimate from the voice.
              type: string
              enum:
                - male
                - female
            merged_into:
              type: string
          required:
            - type
            - id
          description: Sent before an id's first use, and again when more is known of it.
        - type: object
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
              description: Before this time only a merge changes anything.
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
        - type: object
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
        - type: object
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
                type: object
                properties:
                  id:
                    type: string
                  name:
                    type: string
                  channel:
                    description: The channel they speak on, counted from 0.
                    type: integer
                    minimum: -9007199254740991
                    maximum: 9007199254740991
                  gender:
                    description: An estimate from the voice.
                    type: string
                    enum:
                      - male
                      - female
                  seconds:
                    type: number
                  turns:
                    type: integer
                    minimum: -9007199254740991
                    maximum: 9007199254740991
                  longest_turn:
                    type: number
                  interruptions:
                    description: How often they took the turn while another was talking. Results
                      stored by version 0.1 lack it.
                    type: integer
                    minimum: -9007199254740991
                    maximum: 9007199254740991
                required:
                  - id
                  - seconds
                  - turns
                  - longest_turn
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
                          description: The channel that it was heard on, if channels were transcribed
                            apart.
                          type: integer
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                      required:
                        - word
                        - start
                        - end
                required:
                  - speaker
                  - start
                  - end
                  - text
                  - words
            overlap_seconds:
              type: number
            silence_seconds:
              type: number
            warnings:
              description: What could not be put right. It is left out if there is nothing.
              type: array
              items:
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
            produced_by:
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
                options:
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
              required:
                - version
                - model
                - options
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
        - type: object
          properties:
            type:
              type: string
              enum:
                - ack
            received_bytes:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
              description: Bytes of audio that the server has.
            received_texts:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
              description: Text messages that the server has, of any type, valid or not.
          required:
            - type
            - received_bytes
            - received_texts
          description: The answer to an `ack`.
        - type: object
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
          description: The server is stopping, and will finish the session in that many
            seconds.
        - type: object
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
            type: object
            properties:
              id:
                type: string
              name:
                type: string
              channel:
                description: The channel they speak on, counted from 0.
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
              gender:
                description: An estimate from the voice.
                type: string
                enum:
                  - male
                  - female
              seconds:
                type: number
              turns:
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
              longest_turn:
                type: number
              interruptions:
                description: How often they took the turn while another was talking. Results
                  stored by version 0.1 lack it.
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
            required:
              - id
              - seconds
              - turns
              - longest_turn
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
                      description: The channel that it was heard on, if channels were transcribed
                        apart.
                      type: integer
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                  required:
                    - word
                    - start
                    - end
            required:
              - speaker
              - start
              - end
              - text
              - words
        overlap_seconds:
          type: number
        silence_seconds:
          type: number
        warnings:
          description: What could not be put right. It is left out if there is nothing.
          type: array
          items:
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
        produced_by:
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
            options:
              type: object
              propertyNames:
                type: string
              additionalProperties: {}
          required:
            - version
            - model
            - options
      required:
        - duration
        - speakers
        - segments
        - overlap_seconds
        - silence_seconds
        - produced_by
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
          description: As the upload gave it.
          type: string
        options:
          type: object
          propertyNames:
            type: string
          additionalProperties: {}
        created_at:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        finished_at:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        expires_at:
          description: When the finished job is erased, unless its webhook is still pending.
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        webhook:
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
              minimum: -9007199254740991
              maximum: 9007199254740991
            last_error:
              type: string
          required:
            - url
            - status
            - attempts
        last_error:
          description: Why an unfinished job needs another try.
          type: object
          properties:
            code:
              type: string
            message:
              type: string
          required:
            - code
            - message
        error:
          description: Why it failed.
          type: object
          properties:
            code:
              type: string
            message:
              type: string
          required:
            - code
            - message
        result:
          $ref: "#/components/schemas/Result"
      required:
        - id
        - status
        - progress
        - options
        - created_at
      description: A recording to diarize, and how far it has come.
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
          minimum: -9007199254740991
          maximum: 9007199254740991
        created_at:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        finished_at:
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        expires_at:
          description: When the finished session is erased.
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
        webhook:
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
              minimum: -9007199254740991
              maximum: 9007199254740991
            last_error:
              type: string
          required:
            - url
            - status
            - attempts
        error:
          description: Why it ended, if its client did not end it.
          type: object
          properties:
            code:
              type: string
            message:
              type: string
          required:
            - code
            - message
        result:
          $ref: "#/components/schemas/Result"
      required:
        - id
        - status
        - options
        - received_bytes
        - created_at
      description: A live or recently finished session.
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
          minimum: -9007199254740991
          maximum: 9007199254740991
        sha256:
          type: string
          description: Of its file.
        card:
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
      required:
        - id
        - built_in
        - kind
        - bytes
        - sha256
        - card
      description: A model, and where it came from.
    Problem:
      type: object
      properties:
        title:
          type: string
        status:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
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
            default: 16000
            type: integer
            minimum: 8000
            maximum: 96000
          in: query
          name: sample_rate
          required: false
          description: Samples per second.
        - schema:
            default: pcm_s16le
            type: string
            enum:
              - pcm_s16le
              - pcm_f32le
              - mulaw
              - alaw
          in: query
          name: encoding
          required: false
          description: How a sample is stored.
        - schema:
            default: 1
            type: integer
            minimum: 1
            maximum: 16
          in: query
          name: channels
          required: false
          description: Interleaved channels.
        - schema:
            default: open
            type: string
            enum:
              - open
              - telephone
          in: query
          name: mode
          required: false
          description: "open: any number of speakers. telephone: a two-party call."
        - schema:
            default: tuned
            type: string
            enum:
              - tuned
              - accurate
              - paper
          in: query
          name: preset
          required: false
          description: "tuned: fast, and needs no download. accurate: adds pretrained
            networks. paper: the published method."
        - schema:
            default: false
            type: boolean
          in: query
          name: split_channels
          required: false
          description: true diarizes each channel alone; false makes one signal of them.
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
            default: 1
            type: number
            minimum: 0.25
            maximum: 5
          in: query
          name: latency
          required: false
          description: The most seconds that live labels trail the audio.
        - schema:
            default: true
            type: boolean
          in: query
          name: revise
          required: false
          description: false never changes a live label once it is sent.
        - schema:
            default: true
            type: boolean
          in: query
          name: overlap
          required: false
          description: false gives one speaker at a time.
        - schema:
            default: false
            type: boolean
          in: query
          name: gender
          required: false
          description: Adds to each speaker an estimate from the voice.
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: query
          name: group
          required: false
          description: Names the speakers who are enrolled in this group.
        - schema:
            default: 135
            type: number
            minimum: 1
            maximum: 1000000
          in: query
          name: tau
          required: false
          description: "Relevance factor of MAP adaptation: lower adapts faster."
        - schema:
            default: 2
            type: number
            minimum: 0.5
            maximum: 10
          in: query
          name: max_segment
          required: false
          description: Longest segment that gets one label, in seconds.
        - schema:
            default: true
            type: boolean
          in: query
          name: new_speakers
          required: false
          description: false labels only male and female.
        - schema:
            default: 120
            anyOf:
              - type: number
                minimum: 5
                maximum: 7200
              - type: string
                enum:
                  - all
          in: query
          name: its_seconds
          required: false
          description: Seconds at the start of the call to train on, or all.
        - schema:
            default: 0.5
            type: number
            minimum: 0.01
            maximum: 2
          in: query
          name: min_duration
          required: false
          description: Shortest turn or pause, in seconds.
        - schema:
            default: false
            type: boolean
          in: query
          name: deltas
          required: false
          description: Adds the slopes of the cepstra to the features.
        - schema:
            default: 0
            type: integer
            minimum: 0
            maximum: 2147483647
          in: query
          name: seed
          required: false
          description: Seeds the random choices of training.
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
          description: Default Response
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
      tags: &a1
        - jobs
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
                  minLength: 1
                  description: Any audio or video file. Options may also be fields of the form.
              required:
                - file
          application/octet-stream:
            schema:
              type: string
              format: binary
              minLength: 1
              description: Any audio or video file. Options may also be fields of the form.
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
            maxLength: 2048
            format: uri
          in: query
          name: webhook_url
          required: false
          description: Gets the finished job, signed as Standard Webhooks specifies.
        - schema:
            default: open
            type: string
            enum:
              - open
              - telephone
          in: query
          name: mode
          required: false
          description: "open: any number of speakers. telephone: a two-party call."
        - schema:
            default: tuned
            type: string
            enum:
              - tuned
              - accurate
              - paper
          in: query
          name: preset
          required: false
          description: "tuned: fast, and needs no download. accurate: adds pretrained
            networks. paper: the published method."
        - schema:
            default: false
            type: boolean
          in: query
          name: split_channels
          required: false
          description: true diarizes each channel alone; false makes one signal of them.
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
            default: 1
            type: number
            minimum: 0.25
            maximum: 5
          in: query
          name: latency
          required: false
          description: The most seconds that live labels trail the audio.
        - schema:
            default: true
            type: boolean
          in: query
          name: revise
          required: false
          description: false never changes a live label once it is sent.
        - schema:
            default: true
            type: boolean
          in: query
          name: overlap
          required: false
          description: false gives one speaker at a time.
        - schema:
            default: false
            type: boolean
          in: query
          name: gender
          required: false
          description: Adds to each speaker an estimate from the voice.
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: query
          name: group
          required: false
          description: Names the speakers who are enrolled in this group.
        - schema:
            default: 135
            type: number
            minimum: 1
            maximum: 1000000
          in: query
          name: tau
          required: false
          description: "Relevance factor of MAP adaptation: lower adapts faster."
        - schema:
            default: 2
            type: number
            minimum: 0.5
            maximum: 10
          in: query
          name: max_segment
          required: false
          description: Longest segment that gets one label, in seconds.
        - schema:
            default: true
            type: boolean
          in: query
          name: new_speakers
          required: false
          description: false labels only male and female.
        - schema:
            default: 120
            anyOf:
              - type: number
                minimum: 5
                maximum: 7200
              - type: string
                enum:
                  - all
          in: query
          name: its_seconds
          required: false
          description: Seconds at the start of the call to train on, or all.
        - schema:
            default: 0.5
            type: number
            minimum: 0.01
            maximum: 2
          in: query
          name: min_duration
          required: false
          description: Shortest turn or pause, in seconds.
        - schema:
            default: false
            type: boolean
          in: query
          name: deltas
          required: false
          description: Adds the slopes of the cepstra to the features.
        - schema:
            default: 0
            type: integer
            minimum: 0
            maximum: 2147483647
          in: query
          name: seed
          required: false
          description: Seeds the random choices of training.
        - schema:
            type: boolean
          in: query
          name: transcribe
          required: false
          description: Adds the words, from the recogniser at WHOSPOKE_ASR_URL.
        - schema:
            type: string
            pattern: ^[a-z]{2,3}([-_][a-z\d]{2,8}){0,3}$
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
      responses:
        "200":
          description: Default Response
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
        "202":
          description: Default Response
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
      tags: *a1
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
            default: 50
            type: integer
            minimum: 1
            maximum: 1000
          in: query
          name: limit
          required: false
          description: The most jobs on a page.
        - schema:
            type: string
            pattern: ^[0-9]{1,15}_([a-z0-9-]{1,63}\.)?[0-9a-f-]{36}$
          in: query
          name: cursor
          required: false
          description: The `next_cursor` of the page before.
      responses:
        "200":
          description: Default Response
          content:
            application/json:
              schema:
                type: object
                properties:
                  jobs:
                    type: array
                    items:
                      $ref: "#/components/schemas/Job"
                  next_cursor:
                    type:
                      - string
                      - "null"
                required:
                  - jobs
                  - next_cursor
                additionalProperties: false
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
      tags: *a1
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
      responses:
        "200":
          description: Default Response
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
      tags: *a1
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "204":
          description: Default Response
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
      tags: *a1
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "200":
          description: Default Response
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
      tags: &a2
        - jobs
      parameters:
        - schema:
            default: json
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
          description: How to write it.
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "200":
          description: The result.
          content:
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
  /jobs/{id}/transcript:
    post:
      operationId: labelJobTranscript
      summary: Put a speaker on each word or cue of a transcript
      tags: *a2
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
                  minLength: 1
                  description: A recogniser's JSON, SRT or WebVTT.
              required:
                - file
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
      responses:
        "200":
          description: The transcript.
          content:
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
      tags: *a1
      responses:
        "200":
          description: Default Response
          content:
            application/json:
              schema:
                type: object
                properties:
                  secret:
                    type: string
                required:
                  - secret
                additionalProperties: false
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
              type: object
              properties:
                file:
                  type: string
                  format: binary
                  minLength: 1
                  description: Any audio or video file. OpenAI's parameters are fields of the
                    form.
              required:
                - file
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
            application/json:
              schema:
                anyOf:
                  - type: object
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
                        additionalProperties: false
                      language:
                        type: string
                      segments:
                        type: array
                        items:
                          type: object
                          properties:
                            id:
                              type: integer
                              minimum: -9007199254740991
                              maximum: 9007199254740991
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
                      words:
                        type: array
                        items:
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
                          additionalProperties: false
                    required:
                      - task
                      - duration
                      - text
                      - usage
                      - language
                    additionalProperties: false
                  - type: object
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
                        additionalProperties: false
                      segments:
                        type: array
                        items:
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
                          additionalProperties: false
                    required:
                      - task
                      - duration
                      - text
                      - usage
                      - segments
                    additionalProperties: false
                  - type: object
                    properties:
                      text:
                        type: string
                      usage:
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
                        additionalProperties: false
                    required:
                      - text
                      - usage
                    additionalProperties: false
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
                type: object
                properties:
                  error:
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
                    additionalProperties: false
                required:
                  - error
                additionalProperties: false
        5XX:
          description: Refused or failed, in OpenAI's shape.
          content:
            application/json:
              schema:
                type: object
                properties:
                  error:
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
                    additionalProperties: false
                required:
                  - error
                additionalProperties: false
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
      tags: &a3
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
            default: 50
            type: integer
            minimum: 1
            maximum: 1000
          in: query
          name: limit
          required: false
          description: The most sessions on a page.
        - schema:
            type: string
            pattern: ^[0-9]{1,15}_([a-z0-9-]{1,63}\.)?[0-9a-f-]{36}$
          in: query
          name: cursor
          required: false
          description: The `next_cursor` of the page before.
      responses:
        "200":
          description: Default Response
          content:
            application/json:
              schema:
                type: object
                properties:
                  sessions:
                    type: array
                    items:
                      $ref: "#/components/schemas/Session"
                  next_cursor:
                    type:
                      - string
                      - "null"
                required:
                  - sessions
                  - next_cursor
                additionalProperties: false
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
      tags: *a3
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "200":
          description: Default Response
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
      tags: *a3
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "204":
          description: Default Response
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
      tags: &a4
        - sessions
      parameters:
        - schema:
            default: json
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
          description: How to write it.
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "200":
          description: The result.
          content:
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
  /sessions/{id}/transcript:
    post:
      operationId: labelSessionTranscript
      summary: Put a speaker on each word or cue of a transcript
      tags: *a4
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
                  minLength: 1
                  description: A recogniser's JSON, SRT or WebVTT.
              required:
                - file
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
      responses:
        "200":
          description: The transcript.
          content:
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
      tags: *a3
      description: Sends `ServerMessage`s, starting with the speakers and the timeline
        so far.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
      responses:
        "101":
          description: Default Response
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
          description: Default Response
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
      tags: &a5
        - models
      responses:
        "200":
          description: Default Response
          content:
            application/json:
              schema:
                type: object
                properties:
                  models:
                    type: array
                    items:
                      $ref: "#/components/schemas/Model"
                required:
                  - models
                additionalProperties: false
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
      tags: *a5
      parameters:
        - schema:
            type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$
          in: path
          name: id
          required: true
      responses:
        "200":
          description: Default Response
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
      tags: *a5
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
                  minLength: 1
                  description: A file made by `whospoke train`.
              required:
                - file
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
      responses:
        "200":
          description: Default Response
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Model"
        "201":
          description: Default Response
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
      tags: *a5
      description: Sessions, jobs and groups that are using it keep it for as long as
        they need it.
      parameters:
        - schema:
            type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$
          in: path
          name: id
          required: true
      responses:
        "204":
          description: Default Response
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
      tags: *a5
      parameters:
        - schema:
            type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$
          in: path
          name: id
          required: true
      responses:
        "200":
          description: The file.
          content:
            application/octet-stream:
              schema: {}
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
      tags: &a6
        - speakers
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
                  minLength: 1
                  description: A recording in which that person speaks most.
              required:
                - file
          application/octet-stream:
            schema:
              type: string
              format: binary
              minLength: 1
              description: A recording in which that person speaks most.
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
          description: accurate enrols for both presets, which is the default if the
            server already has its models.
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: path
          name: group
          required: true
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: path
          name: name
          required: true
      responses:
        "200":
          description: Default Response
          content:
            application/json:
              schema:
                type: object
                properties:
                  name:
                    type: string
                  seconds:
                    type: number
                  model:
                    type: string
                  model_sha256:
                    type: string
                  model_status:
                    type: string
                    enum:
                      - current
                      - outdated
                      - ready
                  speaker_model:
                    type:
                      - string
                      - "null"
                  enrolled_at:
                    type: string
                    format: date-time
                    pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
                required:
                  - name
                  - seconds
                  - model
                  - model_sha256
                  - model_status
                  - speaker_model
                  - enrolled_at
                additionalProperties: false
        "201":
          description: Default Response
          content:
            application/json:
              schema:
                type: object
                properties:
                  name:
                    type: string
                  seconds:
                    type: number
                  model:
                    type: string
                  model_sha256:
                    type: string
                  model_status:
                    type: string
                    enum:
                      - current
                      - outdated
                      - ready
                  speaker_model:
                    type:
                      - string
                      - "null"
                  enrolled_at:
                    type: string
                    format: date-time
                    pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
                required:
                  - name
                  - seconds
                  - model
                  - model_sha256
                  - model_status
                  - speaker_model
                  - enrolled_at
                additionalProperties: false
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    delete:
      operationId: eraseSpeaker
      summary: Erase a speaker's voiceprint
      tags: *a6
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: path
          name: group
          required: true
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: path
          name: name
          required: true
      responses:
        "204":
          description: Default Response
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
      tags: *a6
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: path
          name: group
          required: true
      responses:
        "200":
          description: Default Response
          content:
            application/json:
              schema:
                type: object
                properties:
                  speakers:
                    type: array
                    items:
                      type: object
                      properties:
                        name:
                          type: string
                        seconds:
                          type: number
                        model:
                          type: string
                        model_sha256:
                          type: string
                        model_status:
                          type: string
                          enum:
                            - current
                            - outdated
                            - ready
                        speaker_model:
                          type:
                            - string
                            - "null"
                        enrolled_at:
                          type: string
                          format: date-time
                          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
                      required:
                        - name
                        - seconds
                        - model
                        - model_sha256
                        - model_status
                        - speaker_model
                        - enrolled_at
                      additionalProperties: false
                required:
                  - speakers
                additionalProperties: false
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
            default: 900
            type: integer
            minimum: 1
            maximum: 86400
          in: query
          name: expires_in
          required: false
          description: Seconds that it lasts. An open socket outlives it.
        - schema:
            type: string
            minLength: 1
            maxLength: 64
          in: query
          name: group
          required: false
          description: The one group whose speakers it may recognise and enrol.
        - schema:
            default: 32
            type: integer
            minimum: 1
            maximum: 1000000
          in: query
          name: max_sessions
          required: false
          description: Sessions that it may have at once. Each split channel counts as one.
      responses:
        "201":
          description: Default Response
          content:
            application/json:
              schema:
                type: object
                properties:
                  token:
                    type: string
                  expires_in:
                    type: integer
                    minimum: -9007199254740991
                    maximum: 9007199254740991
                  expires_at:
                    type: string
                    format: date-time
                    pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
                  group:
                    type: string
                required:
                  - token
                  - expires_in
                  - expires_at
                additionalProperties: false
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
          description: Default Response
          content:
            application/json:
              schema:
                type: object
                properties:
                  status:
                    type: string
                    enum:
                      - ok
                required:
                  - status
                additionalProperties: false
  /readyz:
    get:
      operationId: readiness
      summary: Whether new sessions and jobs would be served
      security: []
      responses:
        "200":
          description: Default Response
          content:
            application/json:
              schema:
                type: object
                properties:
                  status:
                    type: string
                    enum:
                      - ok
                required:
                  - status
                additionalProperties: false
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
          description: Default Response
          content:
            application/json:
              schema:
                type: object
                properties:
                  preset:
                    type: string
                    enum:
                      - tuned
                      - accurate
                      - paper
                required:
                  - preset
                additionalProperties: false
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
            application/yaml:
              schema:
                type: object
                properties: {}
                additionalProperties: {}
        default:
          description: Refused, or failed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
security:
  - key: []
  - {}
