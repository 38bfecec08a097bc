openapi: 3.1.0
info:
  title: Turngate
  version: "1"
  description: >-
    The session API has the shapes of OpenAI's Agents API; members that always have a neutral value are left
    out here. Operations tagged `turngate` are Turngate's own, and the dashboard is built on them. A gateway
    without keys needs none.
servers:
  - url: http://127.0.0.1:4318

paths:
  /v1/agents/sessions:
    get:
      operationId: listSessions
      summary: "List sessions"
      tags: [sessions]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/agent_id"
        - $ref: "#/components/parameters/metadata"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/SessionList"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}:
    get:
      operationId: getSession
      summary: "One session"
      tags: [sessions]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteSession
      summary: "Delete a session, and overwrite what the store has of it"
      tags: [sessions]
      security: [{key: [api.agents.write]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Deleted"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/turns:
    get:
      operationId: listTurns
      summary: "Root turns, open ones too"
      tags: [sessions]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/TurnList"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/turns/{turn_id}:
    get:
      operationId: getTurn
      summary: "One turn"
      tags: [sessions]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/turn_id"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Turn"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/items:
    get:
      operationId: listItems
      summary: "The root agents' items in all turns"
      tags: [sessions]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ItemList"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/turns/{turn_id}/items:
    get:
      operationId: listTurnItems
      summary: "The root agents' items in one turn"
      tags: [sessions]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/turn_id"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ItemList"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/subagents:
    get:
      operationId: listSubagents
      summary: "Subagents, nested ones too"
      tags: [sessions]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/SubagentList"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/subagents/{subagent_id}:
    get:
      operationId: getSubagent
      summary: "One subagent"
      tags: [sessions]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/subagent_id"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Subagent"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/subagents/{subagent_id}/items:
    get:
      operationId: listSubagentItems
      summary: "A subagent's items in all its turns"
      tags: [sessions]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/subagent_id"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ItemList"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/subagents/{subagent_id}/turns:
    get:
      operationId: listSubagentTurns
      summary: "One turn for each time that it ran"
      tags: [sessions]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/subagent_id"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/TurnList"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/subagents/{subagent_id}/turns/{turn_id}:
    get:
      operationId: getSubagentTurn
      summary: "One of a subagent's turns"
      tags: [sessions]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/subagent_id"
        - $ref: "#/components/parameters/turn_id"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Turn"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/subagents/{subagent_id}/turns/{turn_id}/items:
    get:
      operationId: listSubagentTurnItems
      summary: "The items of that turn"
      tags: [sessions]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/subagent_id"
        - $ref: "#/components/parameters/turn_id"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ItemList"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/traces:
    get:
      operationId: listTraces
      summary: "Closed turns as OTLP JSON; a page ends early once it has passed 16 MiB"
      tags: [sessions]
      security: [{key: [api.traces.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/TraceList"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/events:
    get:
      operationId: streamEvents
      summary: "Changes from now on, as server-sent events"
      tags: [sessions]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - {name: include_obfuscation, in: query, description: "Changes nothing, since no event holds streamed text", schema: {type: boolean}}
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {text/event-stream: {schema: {$ref: "#/components/schemas/Event"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/otlp:
    get:
      operationId: downloadSession
      summary: "All closed turns as one OTLP JSON request, of any size"
      tags: [turngate]
      security: [{key: [api.traces.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Otlp"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/turns/{turn_id}/spans:
    get:
      operationId: getOutline
      summary: "Every span of a turn, without its content"
      tags: [turngate]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/turn_id"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Outline"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/turns/{turn_id}/spans/{span_id}:
    get:
      operationId: getSpan
      summary: "One enriched span with its resource and scope"
      tags: [turngate]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/turn_id"
        - $ref: "#/components/parameters/span_id"
        - $ref: "#/components/parameters/max_chars"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Otlp"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/turns/{turn_id}/spans/{span_id}/content:
    get:
      operationId: getContent
      summary: "What was said in one span"
      tags: [turngate]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/turn_id"
        - $ref: "#/components/parameters/span_id"
        - $ref: "#/components/parameters/max_chars"
        - {name: changes, in: query, schema: {type: boolean}, description: Adds `changes` for a generation}
        - {name: images_apart, in: query, schema: {type: boolean}, description: "Puts `[image N]` in place of each inline image, and adds `images`"}
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Content"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/turns/{turn_id}/spans/{span_id}/images/{image}:
    get:
      operationId: getImage
      summary: "One inline image of a span's content"
      tags: [turngate]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/turn_id"
        - $ref: "#/components/parameters/span_id"
        - {name: image, in: path, required: true, schema: {type: integer, minimum: 1}}
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Image"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/turns/{turn_id}/previews:
    get:
      operationId: getPreviews
      summary: "The previews of some steps, by span id"
      tags: [turngate]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/turn_id"
        - {name: span_ids, in: query, schema: {type: string}, description: "Up to 100, with commas between"}
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Previews"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/turns/{turn_id}/content:
    get:
      operationId: getDialogue
      summary: "A turn's whole question and answer"
      tags: [turngate]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/turn_id"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Dialogue"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/matches:
    get:
      operationId: listMatches
      summary: "The session's turns that meet every condition, the latest first"
      tags: [turngate]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/status"
        - $ref: "#/components/parameters/agent"
        - $ref: "#/components/parameters/root_agent"
        - $ref: "#/components/parameters/model"
        - $ref: "#/components/parameters/tool"
        - $ref: "#/components/parameters/mcp_server"
        - $ref: "#/components/parameters/failed_call"
        - $ref: "#/components/parameters/looped"
        - $ref: "#/components/parameters/metadata"
        - $ref: "#/components/parameters/score"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/time_zone"
        - $ref: "#/components/parameters/from_ms"
        - $ref: "#/components/parameters/until_ms"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Places"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/sessions/{session_id}/find:
    get:
      operationId: findSteps
      summary: "The session's steps that hold a text or that failed, in order"
      tags: [turngate]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/session_id"
        - {name: q, in: query, schema: {type: string}, description: "A text in a step's name, error or content"}
        - {name: failed, in: query, schema: {type: boolean}, description: Only steps that failed}
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Places"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/dashboard/search:
    get:
      operationId: search
      summary: "Sessions with a turn that meets every condition, the latest first"
      tags: [turngate]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/status"
        - $ref: "#/components/parameters/agent"
        - $ref: "#/components/parameters/root_agent"
        - $ref: "#/components/parameters/model"
        - $ref: "#/components/parameters/tool"
        - $ref: "#/components/parameters/mcp_server"
        - $ref: "#/components/parameters/failed_call"
        - $ref: "#/components/parameters/looped"
        - $ref: "#/components/parameters/metadata"
        - $ref: "#/components/parameters/score"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/time_zone"
        - $ref: "#/components/parameters/from_ms"
        - $ref: "#/components/parameters/until_ms"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Found"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/dashboard/overview:
    get:
      operationId: getOverview
      summary: "Figures of closed turns over time, and by name"
      tags: [turngate]
      security: [{key: [api.agents.read]}]
      parameters:
        - {name: by, in: query, schema: {type: string, default: agent}, description: "`agent`, `model`, `tool`, `mcp_server` or `metadata.KEY`"}
        - {name: name, in: query, schema: {type: string}, description: Narrows `total` and `points` to one}
        - {name: range_ms, in: query, schema: {type: integer, minimum: 60000, maximum: 31622400000, default: 86400000}, description: For a range without a start}
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/time_zone"
        - $ref: "#/components/parameters/from_ms"
        - $ref: "#/components/parameters/until_ms"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Overview"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/dashboard/turns:
    get:
      operationId: streamTurns
      summary: "Each turn as it closes, as an event's data"
      tags: [turngate]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {text/event-stream: {schema: {$ref: "#/components/schemas/Turn"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/dashboard/filters:
    get:
      operationId: getFilters
      summary: "The names that were used lately, for filters to offer"
      tags: [turngate]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Filters"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/dashboard/arrivals:
    get:
      operationId: getArrivals
      summary: "What came, and what was refused, since the start"
      tags: [turngate]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Arrivals"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/dashboard/access:
    get:
      operationId: getAccess
      summary: "The key's projects"
      tags: [turngate]
      security: [{key: [api.agents.read]}]
      parameters:
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Access"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/usage:
    get:
      operationId: getUsage
      summary: "What the closed turns that meet every filter used"
      tags: [turngate]
      security: [{key: [api.agents.read]}]
      parameters:
        - {name: by, in: query, schema: {type: string, default: agent}, description: "`agent`, `model`, `tool`, `mcp_server`, `day` or `metadata.KEY`"}
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/status"
        - $ref: "#/components/parameters/agent"
        - $ref: "#/components/parameters/root_agent"
        - $ref: "#/components/parameters/model"
        - $ref: "#/components/parameters/tool"
        - $ref: "#/components/parameters/mcp_server"
        - $ref: "#/components/parameters/failed_call"
        - $ref: "#/components/parameters/looped"
        - $ref: "#/components/parameters/metadata"
        - $ref: "#/components/parameters/score"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/time_zone"
        - $ref: "#/components/parameters/from_ms"
        - $ref: "#/components/parameters/until_ms"
        - {name: sort, in: query, schema: {type: string}, description: "A member of a row, or `scores.NAME`. By default `cost`, and `name` for days"}
        - {name: order, in: query, schema: {enum: [asc, desc]}, description: By default names ascend and figures descend}
        - {name: format, in: query, schema: {enum: [json, csv], default: json}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1}, description: "By default 1000, and all rows for CSV"}
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/project"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/UsageReport"}}, text/csv: {}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/export:
    get:
      operationId: exportRows
      summary: "The closed turns that meet every filter, as the rows of docs/archive.md"
      tags: [turngate]
      security: [{key: [api.traces.read]}]
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/status"
        - $ref: "#/components/parameters/agent"
        - $ref: "#/components/parameters/root_agent"
        - $ref: "#/components/parameters/model"
        - $ref: "#/components/parameters/tool"
        - $ref: "#/components/parameters/mcp_server"
        - $ref: "#/components/parameters/failed_call"
        - $ref: "#/components/parameters/looped"
        - $ref: "#/components/parameters/metadata"
        - $ref: "#/components/parameters/score"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/time_zone"
        - $ref: "#/components/parameters/from_ms"
        - $ref: "#/components/parameters/until_ms"
        - $ref: "#/components/parameters/project"
        - {name: content, in: query, schema: {enum: [keep, drop], default: keep}}
      responses:
        "200": {description: "One JSON object to a line. Its member `table` is `turns`, `steps` or `scores`", content: {application/x-ndjson: {}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/erasures:
    post:
      operationId: erase
      summary: "Erase the turns of one user, or those with another pair of metadata"
      tags: [turngate]
      security: [{key: [api.agents.write]}]
      parameters:
        - $ref: "#/components/parameters/project"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              oneOf: [{required: [user]}, {required: [metadata]}]
              properties:
                user: {type: string}
                metadata: {type: object, minProperties: 1, maxProperties: 1, additionalProperties: {type: string}}
                dry_run: {type: boolean, default: false}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Erasure"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/scores:
    post:
      operationId: sendScores
      summary: One score, or a list. docs/scores.md lists the vendors' paths that take them too
      tags: [receive]
      security: [{key: [ingest]}, {key: [api.agents.write]}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {oneOf: [{$ref: "#/components/schemas/Score"}, {type: array, items: {$ref: "#/components/schemas/Score"}}]}
      responses:
        "200":
          description: Durable
          content: {application/json: {schema: {type: object, properties: {data: {type: array, items: {$ref: "#/components/schemas/Score"}}}}}}
        default: {description: A google.rpc.Status with the cause. None of the scores was kept}
  /v1/traces:
    post:
      operationId: sendTraces
      summary: OTLP spans
      tags: [receive]
      security: [{key: [ingest]}]
      requestBody: {content: {application/json: {}, application/x-protobuf: {}}}
      responses:
        "200": {description: Durable}
        default: {description: A google.rpc.Status with the cause}
  /v1/logs:
    post:
      operationId: sendLogs
      summary: OTLP logs
      tags: [receive]
      security: [{key: [ingest]}]
      requestBody: {content: {application/json: {}, application/x-protobuf: {}}}
      responses:
        "200": {description: Durable}
        default: {description: A google.rpc.Status with the cause}
  /v1/metrics:
    post:
      operationId: sendMetrics
      summary: OTLP metrics
      tags: [receive]
      security: [{key: [ingest]}]
      requestBody: {content: {application/json: {}, application/x-protobuf: {}}}
      responses:
        "200": {description: Durable}
        default: {description: A google.rpc.Status with the cause}
  /v1/traces/ingest:
    post:
      operationId: sendAgentsSdkItems
      summary: The OpenAI Agents SDK's own format
      tags: [receive]
      security: [{key: [ingest]}]
      requestBody: {content: {application/json: {}}}
      responses:
        "200": {description: Durable}
        default: {description: A google.rpc.Status with the cause}
  /v1/admin/status:
    get:
      operationId: getStatus
      summary: "Each exporter's lag, last error and parked count, and the disk"
      tags: [operate]
      security: [{key: [admin]}]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/admin/reload:
    post:
      operationId: reload
      summary: "Read the configuration again. A mistake in it gets 400, with its file and line"
      tags: [operate]
      security: [{key: [admin]}]
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {type: object, required: [needs_restart], properties: {needs_restart: {type: array, items: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/admin/backup:
    get:
      operationId: backUp
      summary: "The data folder as a zip file"
      tags: [operate]
      security: [{key: [admin]}]
      responses:
        "200": {description: OK, content: {application/zip: {}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/admin/exporters/{exporter}/backlog:
    parameters: [{name: exporter, in: path, required: true, schema: {type: string}}]
    delete:
      operationId: dropBacklog
      summary: "Give up its backlog"
      tags: [operate]
      security: [{key: [admin]}]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Count"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/admin/exporters/{exporter}/parked:
    parameters: [{name: exporter, in: path, required: true, schema: {type: string}}]
    get:
      operationId: listParked
      summary: The oldest parked items, each with the destination's answer under `refusal`
      parameters:
        - $ref: "#/components/parameters/limit"
      tags: [operate]
      security: [{key: [admin]}]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Count"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteParked
      summary: "Give up the parked items"
      tags: [operate]
      security: [{key: [admin]}]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Count"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/admin/exporters/{exporter}/parked/resend:
    parameters: [{name: exporter, in: path, required: true, schema: {type: string}}]
    post:
      operationId: resendParked
      summary: "Try each parked item again"
      tags: [operate]
      security: [{key: [admin]}]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Count"}}}}
        default: {$ref: "#/components/responses/Error"}
  /metrics:
    get:
      operationId: scrape
      summary: Prometheus metrics
      tags: [operate]
      security: [{key: [metrics]}]
      responses:
        "200": {description: OK, content: {text/plain: {}}}
        default: {description: The cause as text}
  /healthz:
    get:
      operationId: isAlive
      summary: Whether it is alive
      tags: [operate]
      security: []
      responses:
        "200": {description: OK, content: {text/plain: {}}}
        default: {description: The cause as text}
  /readyz:
    get:
      operationId: isReady
      summary: Whether it can accept spans
      tags: [operate]
      security: []
      responses:
        "200": {description: OK, content: {text/plain: {}}}
        default: {description: The cause as text}

components:
  securitySchemes:
    key:
      type: http
      scheme: bearer
      description: The key may also be sent in `x-api-key`, or as the password or user name of Basic.

  parameters:
    session_id: {name: session_id, in: path, required: true, schema: {type: string}}
    turn_id: {name: turn_id, in: path, required: true, schema: {type: string}}
    subagent_id: {name: subagent_id, in: path, required: true, schema: {type: string}}
    span_id: {name: span_id, in: path, required: true, schema: {type: string, pattern: "^[0-9a-fA-F]{16}$"}}
    project: {name: OpenAI-Project, in: header, schema: {type: string}, description: By default the key's first project}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 100, default: 20}}
    order: {name: order, in: query, schema: {enum: [asc, desc], default: desc}}
    after: {name: after, in: query, schema: {type: string}, description: The `last_id` of the page before}
    agent_id: {name: agent_id, in: query, schema: {type: string}, description: The session's agent}
    metadata:
      name: metadata
      in: query
      style: deepObject
      explode: true
      schema: {type: object, maxProperties: 16, additionalProperties: {type: string}}
    max_chars: {name: max_chars, in: query, schema: {type: integer, minimum: 1}, description: Cuts each text and adds `truncated`}
    q: {name: q, in: query, schema: {type: string}, description: 'Words, "quoted phrases" or an id'}
    status: {name: status, in: query, schema: {enum: [completed, failed, cancelled, incomplete, in_progress, closed]}, description: "The turn's outcome. `closed` is any but `in_progress`"}
    agent: {name: agent, in: query, schema: {type: string}, description: "The id or name of any agent in the turn, in any case"}
    root_agent: {name: root_agent, in: query, schema: {type: string}, description: The exact id of the turn's root agent}
    failed_call: {name: failed_call, in: query, schema: {type: boolean}, description: "A call failed, of each `model`, `tool` or `mcp_server` that is given"}
    model: {name: model, in: query, schema: {type: string}, description: "A model that the turn used, or `*` for any"}
    from_ms: {name: from_ms, in: query, schema: {type: integer, minimum: 0}, description: The earliest start in Unix milliseconds}
    until_ms: {name: until_ms, in: query, schema: {type: integer, minimum: 0}, description: The start is before this}
    tool: {name: tool, in: query, schema: {type: string}, description: "A tool that the turn called, or `*` for any"}
    mcp_server: {name: mcp_server, in: query, schema: {type: string}, description: "The label of an MCP server that the turn called, or `*` for any"}
    looped: {name: looped, in: query, schema: {type: boolean}, description: Only turns with a loop}
    score: {name: score, in: query, schema: {type: string}, description: "A score's name, or a condition such as `thumbs < 1` or `tone = rude`"}
    from: {name: from, in: query, schema: {type: string, format: date}, description: The first day}
    to: {name: to, in: query, schema: {type: string, format: date}, description: The last day}
    time_zone: {name: time_zone, in: query, schema: {type: string, default: UTC}, description: "Of all days, such as `Europe/Berlin`"}
    cursor: {name: after, in: query, schema: {type: string}, description: The `next` of the page before}

  responses:
    Error:
      description: An error
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {$ref: "#/components/schemas/Error"}

  schemas:
    Outcome: {enum: [completed, failed, cancelled, incomplete, in_progress]}
    Error:
      type: object
      required: [message, type, code, param]
      properties:
        message: {type: string}
        type: {type: string}
        code: {type: [string, "null"]}
        param: {type: [string, "null"]}
    Usage:
      type: object
      required: [input_tokens, output_tokens, total_tokens, input_tokens_details, output_tokens_details]
      properties:
        input_tokens: {type: integer}
        output_tokens: {type: integer}
        total_tokens: {type: integer}
        input_tokens_details: {type: object}
        output_tokens_details: {type: object}
    ExactUsage:
      description: "Null is unknown"
      type: object
      required: [input_tokens, output_tokens, total_tokens, cached_tokens, cache_write_tokens, reasoning_tokens]
      properties:
        input_tokens: {type: [integer, "null"]}
        output_tokens: {type: [integer, "null"]}
        total_tokens: {type: [integer, "null"]}
        cached_tokens: {type: [integer, "null"]}
        cache_write_tokens: {type: [integer, "null"]}
        reasoning_tokens: {type: [integer, "null"]}
    Figures:
      description: "What OpenAI's shapes cannot say"
      type: object
      required: [outcome, usage, start_ms, duration_ms]
      properties:
        outcome: {$ref: "#/components/schemas/Outcome"}
        usage: {$ref: "#/components/schemas/ExactUsage"}
        start_ms: {type: integer}
        duration_ms: {type: integer}
        spans: {type: integer}
        agents: {type: integer}
        generations: {type: integer}
        tools: {type: integer}
        errors: {type: integer}
        loops: {type: integer}
        cost: {type: [number, "null"]}
        cost_partial: {type: boolean}
        turns: {type: integer}
        trace_id: {type: string}
        model: {type: [string, "null"]}
        question: {type: [string, "null"]}
        answer: {type: [string, "null"]}
        metadata: {type: object, additionalProperties: {type: string}}
        alerts: {type: array, items: {type: string}, description: The names of the alerts that have fired for the turn}
        scores: {type: array, items: {$ref: "#/components/schemas/Score"}}
        root_turn_id: {type: string}
        span_id: {type: string}
    Agent:
      type: object
      required: [id, name, model]
      properties:
        id: {type: string}
        name: {type: [string, "null"]}
        model: {type: string}
    Session:
      type: object
      required: [id, object, status, error, created_at, last_active_at, usage, agent, metadata, turngate]
      properties:
        id: {type: string}
        object: {enum: [agent.session]}
        status: {enum: [idle, in_progress, failed]}
        error: {type: [string, "null"]}
        created_at: {type: integer}
        last_active_at: {type: integer}
        usage: {oneOf: [{$ref: "#/components/schemas/Usage"}, {type: "null"}]}
        agent: {$ref: "#/components/schemas/Agent"}
        metadata: {type: object}
        turngate: {$ref: "#/components/schemas/Figures"}
    Deleted:
      type: object
      required: [id, object, deleted]
      properties:
        id: {type: string}
        object: {enum: [agent.session.deleted]}
        deleted: {type: boolean}
    Turn:
      type: object
      required: [id, object, session_id, agent_id, subagent_id, status, created_at, started_at, completed_at, error, usage, turngate]
      properties:
        id: {type: string}
        object: {enum: [agent.session.turn]}
        session_id: {type: string}
        agent_id: {type: string}
        subagent_id: {type: [string, "null"]}
        status: {enum: [in_progress, completed, failed, cancelled]}
        created_at: {type: integer}
        started_at: {type: integer}
        completed_at: {type: [integer, "null"]}
        error: {type: [object, "null"]}
        usage: {oneOf: [{$ref: "#/components/schemas/Usage"}, {type: "null"}]}
        turngate: {$ref: "#/components/schemas/Figures"}
    Subagent:
      type: object
      required: [id, object, session_id, parent_agent_id, name, status, opened_at, closed_at, usage, turngate]
      properties:
        id: {type: string}
        object: {enum: [agent.session.subagent]}
        session_id: {type: string}
        parent_agent_id: {type: string}
        name: {type: [string, "null"]}
        status: {enum: [closed]}
        opened_at: {type: integer}
        closed_at: {type: integer}
        usage: {oneOf: [{$ref: "#/components/schemas/Usage"}, {type: "null"}]}
        turngate: {$ref: "#/components/schemas/Figures"}
    Item:
      description: "Each type has the further members that OpenAI's has"
      type: object
      required: [id, turn_id, type, status]
      properties:
        id: {type: string}
        turn_id: {type: string}
        type: {enum: [message, reasoning, function_call, function_call_output, mcp_call, command_execution, web_search_call, create_subagent_call]}
        status: {enum: [completed, failed, incomplete]}
        turngate: {$ref: "#/components/schemas/Step"}
    Otlp:
      description: "An ExportTraceServiceRequest"
      type: object
      required: [resourceSpans]
      properties:
        resourceSpans: {type: array, items: {type: object}}
        truncated: {type: boolean}
    Trace:
      type: object
      required: [id, object, session_id, created_at, otlp]
      properties:
        id: {type: string}
        object: {enum: [agent.session.trace]}
        session_id: {type: string}
        created_at: {type: integer}
        otlp: {$ref: "#/components/schemas/Otlp"}
    SessionList:
      type: object
      required: [object, data, first_id, last_id, has_more]
      properties:
        object: {enum: [list]}
        data: {type: array, items: {$ref: "#/components/schemas/Session"}}
        first_id: {type: [string, "null"]}
        last_id: {type: [string, "null"]}
        has_more: {type: boolean}
    TurnList:
      type: object
      required: [object, data, first_id, last_id, has_more]
      properties:
        object: {enum: [list]}
        data: {type: array, items: {$ref: "#/components/schemas/Turn"}}
        first_id: {type: [string, "null"]}
        last_id: {type: [string, "null"]}
        has_more: {type: boolean}
    SubagentList:
      type: object
      required: [object, data, first_id, last_id, has_more]
      properties:
        object: {enum: [list]}
        data: {type: array, items: {$ref: "#/components/schemas/Subagent"}}
        first_id: {type: [string, "null"]}
        last_id: {type: [string, "null"]}
        has_more: {type: boolean}
    ItemList:
      type: object
      required: [object, data, first_id, last_id, has_more]
      properties:
        object: {enum: [list]}
        data: {type: array, items: {$ref: "#/components/schemas/Item"}}
        first_id: {type: [string, "null"]}
        last_id: {type: [string, "null"]}
        has_more: {type: boolean}
    TraceList:
      type: object
      required: [object, data, first_id, last_id, has_more]
      properties:
        object: {enum: [list]}
        data: {type: array, items: {$ref: "#/components/schemas/Trace"}}
        first_id: {type: [string, "null"]}
        last_id: {type: [string, "null"]}
        has_more: {type: boolean}
    Event:
      description: "The data of one event"
      type: object
      required: [type, event_id]
      properties:
        type: {type: string}
        event_id: {type: string}
        session_id: {type: string}
        turn_id: {type: string}
        session: {$ref: "#/components/schemas/Session"}
        turn: {$ref: "#/components/schemas/Turn"}
        subagent: {$ref: "#/components/schemas/Subagent"}
        item: {$ref: "#/components/schemas/Item"}
        usage: {oneOf: [{$ref: "#/components/schemas/Usage"}, {type: "null"}]}
        error: {$ref: "#/components/schemas/Error"}
    Step:
      description: "`offset_ms` counts from the turn's start. `below` is its parent in the tree, and `agent_span_id` the nearest agent above it"
      type: object
      required: [span_id, type, outcome, offset_ms, duration_ms]
      properties:
        span_id: {type: string}
        type: {enum: [agent, generation, tool, other]}
        outcome: {$ref: "#/components/schemas/Outcome"}
        offset_ms: {type: number}
        duration_ms: {type: number}
        name: {type: string}
        preview: {type: [string, "null"]}
        parent_span_id: {type: string}
        below: {type: string}
        agent_span_id: {type: string}
        error: {type: string}
        agent_id: {type: string}
        agent_name: {type: string}
        agent_type: {enum: [root, subagent]}
        model: {type: string}
        provider: {type: string}
        usage: {$ref: "#/components/schemas/ExactUsage"}
        tool_name: {type: string}
        tool_type: {type: string}
        server_label: {type: string}
        cost: {type: number}
        cost_partial: {type: boolean}
        cost_source: {$ref: "#/components/schemas/CostSource"}
        scores: {type: array, items: {$ref: "#/components/schemas/Score"}}
        repeats: {type: integer, description: "For a tool in a loop, how often it was called so"}
        activity: {enum: [retrieval, embedding], description: "What a step of the type other does, where that is known"}
        critical:
          description: "Its own stretches on the critical path"
          type: array
          items: {type: object, properties: {offset_ms: {type: number}, duration_ms: {type: number}}}
    CostSource: {enum: [configured, reported, list]}
    Score:
      description: "It needs a `value`, `label` or `comment`, and a `trace_id`, `span_id` or `session_id`"
      type: object
      required: [name]
      properties:
        id: {type: string, maxLength: 256, description: A later score with the same id replaces it}
        name: {type: string, maxLength: 256}
        value: {type: [number, boolean], description: A boolean is kept as 1 or 0}
        label: {type: string, maxLength: 256}
        comment: {type: string, maxLength: 100000}
        trace_id: {type: string}
        span_id: {type: string}
        session_id: {type: string}
        time_ms: {type: integer, readOnly: true}
    UsageRow:
      description: "Null is unknown. For agents, days and metadata, each turn is one call"
      type: object
      required: [turns, failed, calls, failed_calls, failure_rate, p50_ms, p95_ms, p99_ms, input_tokens, cached_tokens, output_tokens, total_tokens, cost, cost_partial, cost_sources, scores, score_counts]
      properties:
        name: {type: [string, "null"], description: Null for the turns that lack the key}
        turns: {type: integer}
        failed: {type: integer, description: The turns with a failed call}
        calls: {type: integer}
        failed_calls: {type: integer}
        failure_rate: {type: [number, "null"], description: "Of calls, from 0 to 1"}
        p50_ms: {type: [number, "null"]}
        p95_ms: {type: [number, "null"]}
        p99_ms: {type: [number, "null"]}
        input_tokens: {type: [integer, "null"]}
        cached_tokens: {type: [integer, "null"], description: The part of the input that was read from a cache}
        output_tokens: {type: [integer, "null"]}
        total_tokens: {type: [integer, "null"]}
        cost: {type: [number, "null"]}
        cost_partial: {type: boolean}
        cost_sources: {type: array, items: {$ref: "#/components/schemas/CostSource"}}
        scores: {type: object, additionalProperties: {type: number}, description: The mean value of each name}
        score_counts: {type: object, additionalProperties: {type: integer}}
    UsageReport:
      type: object
      required: [data, rows, has_more, next, total]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/UsageRow"}}
        rows: {type: integer, description: On all pages}
        has_more: {type: boolean}
        next: {type: [string, "null"]}
        total: {$ref: "#/components/schemas/UsageRow"}
    Erasure:
      type: object
      required: [erased, complete, turns, trace_ids, exporters, journals_clear_by_ms]
      properties:
        erased: {type: boolean, description: False for a dry run}
        complete: {type: boolean, description: "False if a route hides the pair from the store, which then misses turns"}
        turns: {type: integer}
        trace_ids: {type: array, items: {type: string}}
        exporters: {type: array, items: {type: string}, description: Those that have been sent some of the turns}
        journals_clear_by_ms: {type: [integer, "null"], description: Null where Kafka's retention decides}
    Sums:
      type: object
      required: [count, failed, input_tokens, output_tokens, p50_ms, p95_ms, p99_ms, cost, cost_partial]
      properties:
        name: {type: string}
        from_ms: {type: integer, description: Where a point begins}
        count: {type: integer, description: "Turns for an agent, and otherwise calls"}
        failed: {type: integer}
        input_tokens: {type: [integer, "null"]}
        output_tokens: {type: [integer, "null"]}
        p50_ms: {type: [number, "null"]}
        p95_ms: {type: [number, "null"]}
        p99_ms: {type: [number, "null"]}
        cost: {type: [number, "null"]}
        cost_partial: {type: boolean}
    Overview:
      type: object
      required: [from_ms, until_ms, step_ms, total, points, names, more_names]
      properties:
        from_ms: {type: integer}
        until_ms: {type: integer}
        step_ms: {type: integer, description: "A step of a day or more follows the calendar, and may be an hour off"}
        total: {$ref: "#/components/schemas/Sums"}
        points: {type: array, items: {$ref: "#/components/schemas/Sums"}}
        names: {type: array, description: "The 1,000 busiest, and none for metadata", items: {$ref: "#/components/schemas/Sums"}}
        more_names: {type: boolean, description: "Whether some are left out. `/v1/usage` has all"}
    Outline:
      type: object
      required: [turn, start_time_unix_nano, data]
      properties:
        turn: {$ref: "#/components/schemas/Turn"}
        start_time_unix_nano: {type: string}
        data: {type: array, items: {$ref: "#/components/schemas/Step"}}
    Part:
      type: object
      required: [type]
      properties:
        type: {enum: [text, reasoning, tool_call, tool_call_response, other]}
        content: {type: string}
        id: {type: [string, "null"]}
        name: {type: [string, "null"]}
        arguments: {type: [string, "null"]}
        response: {type: [string, "null"]}
    Message:
      type: object
      required: [role, parts]
      properties:
        role: {enum: [system, user, assistant, tool]}
        parts: {type: array, items: {$ref: "#/components/schemas/Part"}}
    McpCall:
      type: object
      required: [server_label, name, arguments, output, error]
      properties:
        server_label: {type: [string, "null"]}
        name: {type: string}
        arguments: {type: [string, "null"]}
        output: {type: [string, "null"]}
        error: {type: [string, "null"]}
    Content:
      type: object
      required: [instructions, input, output, arguments, result, mcp_call]
      properties:
        instructions: {type: [string, "null"]}
        input: {type: array, items: {$ref: "#/components/schemas/Message"}}
        output: {type: array, items: {$ref: "#/components/schemas/Message"}}
        arguments: {type: [string, "null"]}
        result: {type: [string, "null"]}
        mcp_call: {oneOf: [{$ref: "#/components/schemas/McpCall"}, {type: "null"}]}
        truncated: {type: boolean}
        error: {type: [string, "null"], description: "The whole message, for a step that failed"}
        images: {type: integer}
        changes:
          description: "What is new since the agent's previous call in the turn, or else since the last reply in the input"
          type: object
          required: [previous_span_id, new_instructions, new_input]
          properties:
            previous_span_id: {type: [string, "null"]}
            new_instructions: {type: boolean}
            new_input: {type: array, items: {type: integer}, description: Indexes into `input`}
    Image:
      type: object
      required: [mime_type, data]
      properties:
        mime_type: {enum: [image/png, image/jpeg, image/gif, image/webp]}
        data: {type: string, contentEncoding: base64}
    Previews:
      type: object
      additionalProperties: {type: [string, "null"]}
    Dialogue:
      type: object
      required: [question, answer]
      properties:
        question: {type: [string, "null"]}
        answer: {type: [string, "null"]}
    Places:
      description: "A page may be empty and still have a next one"
      type: object
      required: [data, next]
      properties:
        data:
          type: array
          items:
            type: object
            required: [turn_id, span_id]
            properties:
              turn_id: {type: string}
              span_id: {type: [string, "null"]}
        next: {type: [string, "null"]}
    Match:
      description: "A session and its latest turn that matches"
      type: object
      required: [session, turn, span_id, matching_turns]
      properties:
        span_id: {type: [string, "null"], description: "The step that matches, or null if the turn itself does"}
        matching_turns: {type: integer, description: "Under any condition, counting stops at 200"}
        session: {$ref: "#/components/schemas/Session"}
        turn: {$ref: "#/components/schemas/Turn"}
    Found:
      type: object
      required: [data, next]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Match"}}
        next: {type: [string, "null"]}
    Filters:
      type: object
      required: [models, agents, agent_names, tools, mcp_servers, metadata_keys]
      properties:
        agent_names: {type: array, items: {type: string}}
        tools: {type: array, items: {type: string}}
        mcp_servers: {type: array, items: {type: string}}
        models: {type: array, items: {type: string}}
        agents: {type: array, items: {type: string}}
        metadata_keys: {type: array, items: {type: string}}
    Source:
      type: object
      required: [service, scope, spans, recognised, last_ms]
      properties:
        service: {type: string}
        scope: {type: string}
        spans: {type: integer}
        recognised: {type: integer}
        last_ms: {type: integer}
    Refused:
      type: object
      required: [path, status, cause, count, last_ms]
      properties:
        path: {type: string}
        status: {type: integer}
        cause: {type: string}
        count: {type: integer}
        last_ms: {type: integer}
    Arrivals:
      type: object
      required: [sources, refusals]
      properties:
        sources: {type: array, items: {$ref: "#/components/schemas/Source"}}
        refusals: {type: array, items: {$ref: "#/components/schemas/Refused"}}
    Project:
      type: object
      required: [id, trace_export]
      properties:
        id: {type: string}
        trace_export: {type: boolean}
    Access:
      type: object
      required: [keyed, store, can_write, receiver, projects]
      properties:
        receiver:
          description: "Where this node takes OTLP over HTTP, or null if it does not"
          type: [object, "null"]
          required: [scheme, port, here]
          properties:
            scheme: {enum: [http, https]}
            port: {type: integer}
            here: {type: boolean, description: Whether that is the API's own port}
        keyed: {type: boolean}
        store: {type: boolean}
        can_write: {type: boolean}
        projects: {type: array, items: {$ref: "#/components/schemas/Project"}}
    Count:
      type: object
      required: [count]
      properties:
        count: {type: integer}
        left: {type: integer, description: Still parked after a resend}
        file: {type: string}
        data: {type: array, items: {type: object}}
    Status:
      type: object
      required: [version, refusing, disk, exporters]
      properties:
        version: {type: string}
        refusing: {type: [string, "null"], description: What is full}
        disk:
          type: object
          properties:
            used_bytes: {type: object, additionalProperties: {type: integer}}
            max_journal_bytes: {type: integer}
            free_bytes: {type: integer}
            min_free_bytes: {type: integer}
            seconds_left: {type: [integer, "null"]}
        exporters:
          type: array
          items:
            type: object
            properties:
              name: {type: string}
              lag_bytes: {type: integer}
              lag_seconds: {type: number}
              parked: {type: integer}
              parked_refusal: {type: [string, "null"], description: The destination's answer to the latest parked item}
              last_error: {type: [string, "null"], description: Null while it is delivering without errors}
              last_error_ms: {type: [integer, "null"]}
