# The websocket's protocol. `views.py` adds a message for each view, to make docs/asyncapi.yaml.
asyncapi: 3.0.0
info:
  title: pitchwire gateway
  version: 0.2.0
  description: One websocket carries any number of pitchwire's channels.
defaultContentType: application/json
servers:
  local:
    host: 127.0.0.1:8090
    protocol: ws
channels:
  views:
    address: /ws
    bindings:
      ws:
        query:
          type: object
          properties:
            token: {type: string, description: Needed if the gateway has tokens.}
    messages:
      request:
        summary: Follow channels or patterns, or stop. A first subscribe with epoch and seq resumes.
        payload:
          type: object
          required: [type, channels]
          properties:
            type: {enum: [subscribe, unsubscribe]}
            channels: {type: array, maxItems: 1000, items: {type: string}}
            epoch: {type: string}
            seq: {type: integer}
            patches: {type: boolean, description: Whether this connection accepts patch messages.}
      patch:
        summary: An RFC 6902 JSON Patch against the last view of this channel on this connection.
        payload:
          type: object
          required: [type, channel, epoch, seq, at, correction, data]
          properties:
            type: {const: patch}
            channel: {type: string}
            epoch: {type: string}
            seq: {type: integer}
            at: {type: number}
            correction: {const: false}
            data:
              type: array
              items:
                type: object
                required: [op, path]
                properties:
                  op: {enum: [add, replace, remove]}
                  path: {type: string}
                  value: {}
      subscribed:
        summary: Unless resumed, fresh snapshots of these channels follow.
        payload:
          type: object
          required: [type, channels, epoch, resumed]
          properties:
            type: {const: subscribed}
            channels: {type: array, items: {type: string}}
            epoch: {type: string}
            resumed: {type: boolean}
      position:
        summary: The client is up to date (ready), or the connection is alive (heartbeat).
        payload:
          type: object
          required: [type, epoch, seq]
          properties:
            type: {enum: [ready, heartbeat]}
            epoch: {type: string}
            seq: {type: integer}
      notice:
        summary: Updates were skipped and snapshots follow (behind), or a request was refused (error).
        payload:
          type: object
          required: [type]
          properties:
            type: {enum: [behind, error]}
            error: {type: string}
            channels: {type: array, items: {type: string}, description: Those that cannot exist.}
components:
  schemas:
    ViewMessage:
      description: A channel's whole view, or null if it has none.
      type: object
      required: [type, channel, epoch, seq, at, correction, data]
      properties:
        type: {enum: [snapshot, update]}
        channel: {type: string}
        epoch: {type: string}
        seq: {type: integer}
        at: {type: number, description: "When it was stored, in POSIX seconds."}
        correction: {type: boolean}
operations:
  takeRequests:
    action: receive
    channel: {$ref: "#/channels/views"}
    messages:
      - $ref: "#/channels/views/messages/request"
  sendViews:
    action: send
    channel: {$ref: "#/channels/views"}
    messages:
      - $ref: "#/channels/views/messages/patch"
      - $ref: "#/channels/views/messages/subscribed"
      - $ref: "#/channels/views/messages/position"
      - $ref: "#/channels/views/messages/notice"
