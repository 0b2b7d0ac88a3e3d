CREATE TABLE deliveries (
    id         BIGSERIAL PRIMARY KEY,
    source     TEXT NOT NULL,
    guid       TEXT NOT NULL,
    event      TEXT NOT NULL,
    about      TEXT NOT NULL,
    payload    TEXT NOT NULL,
    outcome    TEXT NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    UNIQUE (source, guid)
);
CREATE INDEX deliveries_by_event ON deliveries (source, event, created_at);

CREATE TABLE schedules (
    name     TEXT PRIMARY KEY,
    digest   TEXT NOT NULL,
    done_til TIMESTAMPTZ NOT NULL
);

CREATE TABLE acts (
    key        TEXT PRIMARY KEY,
    created_at TIMESTAMPTZ NOT NULL
);

CREATE TABLE tasks (
    id              BIGSERIAL PRIMARY KEY,
    kind            TEXT NOT NULL,
    status          TEXT NOT NULL,
    installation_id BIGINT NOT NULL,
    repo_id         BIGINT NOT NULL,
    repo_name       TEXT NOT NULL,
    private         BOOLEAN NOT NULL,
    issue_id        BIGINT NOT NULL,
    number          BIGINT NOT NULL,
    url             TEXT NOT NULL,
    title           TEXT NOT NULL,
    branch          TEXT NOT NULL,
    tainted_by      TEXT NOT NULL,
    wish            TEXT NOT NULL,
    workflow        TEXT,
    created_at      TIMESTAMPTZ NOT NULL,
    updated_at      TIMESTAMPTZ NOT NULL
);
CREATE UNIQUE INDEX tasks_by_issue ON tasks (issue_id) WHERE issue_id <> 0;
CREATE INDEX tasks_by_status ON tasks (status, id);
CREATE INDEX tasks_in_repo ON tasks (repo_id, id);
CREATE INDEX tasks_in_repo_by_status ON tasks (repo_id, status, id);
CREATE INDEX tasks_by_repo ON tasks (repo_id, branch);

CREATE TABLE pulls (
    id      BIGSERIAL PRIMARY KEY,
    task_id BIGINT NOT NULL REFERENCES tasks (id),
    repo_id BIGINT NOT NULL,
    number  BIGINT NOT NULL,
    url     TEXT NOT NULL,
    branch  TEXT NOT NULL,
    own     BOOLEAN NOT NULL,
    state   TEXT NOT NULL,
    ci_sha  TEXT NOT NULL,
    ci      TEXT NOT NULL,
    UNIQUE (repo_id, number)
);
CREATE INDEX pulls_by_branch ON pulls (repo_id, branch);
CREATE INDEX pulls_by_task ON pulls (task_id, id);

CREATE TABLE runs (
    id                BIGSERIAL PRIMARY KEY,
    task_id           BIGINT NOT NULL REFERENCES tasks (id),
    repo_id           BIGINT NOT NULL,
    agent             TEXT NOT NULL,
    key               TEXT NOT NULL,
    agent_config      TEXT NOT NULL,
    state             TEXT NOT NULL,
    triggered_by      TEXT NOT NULL,
    requester_login   TEXT NOT NULL,
    requester_user_id BIGINT NOT NULL,
    request           TEXT NOT NULL,
    launch            TEXT NOT NULL,
    thread            BIGINT NOT NULL,
    requested_at      TIMESTAMPTZ NOT NULL,
    notes             TEXT,
    hops              BIGINT NOT NULL,
    chat_id           BIGINT NOT NULL,
    mode              TEXT NOT NULL,
    about_sha         TEXT NOT NULL,
    checks            TEXT,
    ready             BOOLEAN NOT NULL,
    waiting           TEXT NOT NULL,
    not_before        TIMESTAMPTZ NOT NULL,
    attempt           BIGINT NOT NULL,
    computer          TEXT NOT NULL,
    directory         TEXT NOT NULL,
    lease_until       TIMESTAMPTZ NOT NULL,
    losses            BIGINT NOT NULL,
    limit_waits       BIGINT NOT NULL DEFAULT 0,
    stop              TEXT NOT NULL,
    halt              TEXT NOT NULL,
    target            TEXT NOT NULL,
    digest            TEXT NOT NULL,
    progress_edits    BIGINT NOT NULL,
    progress_at       TIMESTAMPTZ NOT NULL,
    pruned            BOOLEAN NOT NULL,
    answer            TEXT NOT NULL,
    failure           TEXT NOT NULL,
    turns             BIGINT NOT NULL,
    duration          BIGINT NOT NULL,
    input_tokens      BIGINT NOT NULL,
    cached_tokens     BIGINT NOT NULL,
    output_tokens     BIGINT NOT NULL,
    cost_usd          DOUBLE PRECISION NOT NULL,
    created_at        TIMESTAMPTZ NOT NULL,
    started_at        TIMESTAMPTZ NOT NULL,
    ended_at          TIMESTAMPTZ NOT NULL
);
CREATE INDEX runs_by_task ON runs (task_id, id);
CREATE INDEX runs_by_task_and_agent ON runs (task_id, agent, id);
CREATE INDEX runs_unended ON runs (lower(requester_login), id) WHERE state NOT IN ('completed', 'failed', 'canceled');
CREATE INDEX runs_by_agent ON runs (agent, id);
CREATE INDEX runs_by_key ON runs (key);
CREATE INDEX runs_by_requester ON runs (requester_user_id, created_at);
CREATE INDEX runs_unpruned ON runs (ended_at) WHERE NOT pruned;
CREATE INDEX runs_ready ON runs (agent, repo_id, id) WHERE ready;
CREATE INDEX runs_leased ON runs (id) WHERE state IN ('dispatched', 'running');
CREATE INDEX runs_postponed ON runs (not_before) WHERE state = 'queued';

CREATE TABLE briefs (
    run_id BIGINT PRIMARY KEY REFERENCES runs (id),
    brief  TEXT NOT NULL
);

CREATE TABLE trace_events (
    run_id  BIGINT NOT NULL REFERENCES runs (id),
    attempt BIGINT NOT NULL,
    seq     BIGINT NOT NULL,
    event   TEXT NOT NULL,
    PRIMARY KEY (run_id, attempt, seq)
);

CREATE TABLE changes (
    id         BIGSERIAL PRIMARY KEY,
    task_id    BIGINT NOT NULL REFERENCES tasks (id),
    run_id     BIGINT NOT NULL REFERENCES runs (id),
    state      TEXT NOT NULL,
    target     TEXT NOT NULL,
    head_sha   TEXT NOT NULL,
    verified   BOOLEAN NOT NULL,
    subject    TEXT NOT NULL,
    stat       TEXT NOT NULL,
    total      TEXT NOT NULL,
    protected  TEXT,
    preview    TEXT NOT NULL,
    conflicts  TEXT,
    released   BOOLEAN NOT NULL,
    problem    TEXT NOT NULL,
    pull_id    BIGINT NOT NULL,
    created_at TIMESTAMPTZ NOT NULL
);
CREATE INDEX changes_by_task ON changes (task_id, id);
CREATE INDEX changes_by_run ON changes (run_id, id);

CREATE TABLE bundles (
    change_id BIGINT PRIMARY KEY REFERENCES changes (id),
    data      BYTEA NOT NULL
);

CREATE TABLE items (
    id          BIGSERIAL PRIMARY KEY,
    task_id     BIGINT NOT NULL REFERENCES tasks (id),
    run_id      BIGINT NOT NULL REFERENCES runs (id),
    change_id   BIGINT NOT NULL,
    kind        TEXT NOT NULL,
    agent       TEXT NOT NULL,
    sha         TEXT NOT NULL,
    question    TEXT NOT NULL,
    responsible TEXT NOT NULL,
    verdict     TEXT NOT NULL,
    outcome     TEXT NOT NULL,
    decided_by  TEXT NOT NULL,
    decided_on  TEXT NOT NULL,
    decided_at  TIMESTAMPTZ NOT NULL,
    created_at  TIMESTAMPTZ NOT NULL
);
CREATE INDEX items_by_task ON items (task_id, id);
CREATE INDEX items_by_run ON items (run_id, id);
CREATE INDEX items_by_sha ON items (sha, id);

CREATE TABLE askees (
    login   TEXT NOT NULL,
    item_id BIGINT NOT NULL REFERENCES items (id),
    PRIMARY KEY (login, item_id)
);
CREATE INDEX askees_by_item ON askees (item_id);

CREATE TABLE posts (
    key        TEXT PRIMARY KEY,
    channel    TEXT NOT NULL,
    direct     BOOLEAN NOT NULL,
    thread_ts  TEXT NOT NULL,
    task_id    BIGINT NOT NULL,
    item_id    BIGINT NOT NULL,
    login      TEXT NOT NULL,
    remote_id  TEXT NOT NULL,
    url        TEXT NOT NULL,
    digest     TEXT NOT NULL,
    created_at TIMESTAMPTZ NOT NULL
);

CREATE TABLE spends (
    agent    TEXT NOT NULL,
    day      TEXT NOT NULL,
    tokens   BIGINT NOT NULL,
    cost_usd DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (day, agent)
);

CREATE TABLE secrets (
    name       TEXT PRIMARY KEY,
    sealed     BYTEA NOT NULL,
    updated_at TIMESTAMPTZ NOT NULL
);

CREATE TABLE revisions (
    id         BIGSERIAL PRIMARY KEY,
    digest     TEXT NOT NULL,
    sealed     BYTEA NOT NULL,
    created_at TIMESTAMPTZ NOT NULL
);

CREATE TABLE outputs (
    id      BIGSERIAL PRIMARY KEY,
    run_id  BIGINT NOT NULL REFERENCES runs (id),
    attempt BIGINT NOT NULL,
    call_id TEXT NOT NULL,
    kind    TEXT NOT NULL,
    target  TEXT NOT NULL,
    number  BIGINT NOT NULL,
    body    TEXT NOT NULL,
    UNIQUE (run_id, attempt, call_id)
);

CREATE TABLE blobs (
    digest  TEXT PRIMARY KEY,
    data    BYTEA NOT NULL,
    used_at TIMESTAMPTZ NOT NULL
);

CREATE INDEX posts_by_task ON posts (task_id) WHERE task_id <> 0;
CREATE INDEX posts_by_message ON posts (channel, remote_id) WHERE task_id <> 0;

CREATE TABLE chats (
    id              BIGSERIAL PRIMARY KEY,
    slack_user      TEXT NOT NULL,
    channel         TEXT NOT NULL,
    thread_ts       TEXT NOT NULL,
    agent           TEXT NOT NULL,
    mode            TEXT NOT NULL,
    installation_id BIGINT NOT NULL,
    repo_id         BIGINT NOT NULL,
    repo_name       TEXT NOT NULL,
    private         BOOLEAN NOT NULL,
    task_id         BIGINT NOT NULL,
    number          BIGINT NOT NULL,
    pending         TEXT NOT NULL,
    created_at      TIMESTAMPTZ NOT NULL
);
CREATE INDEX chats_by_user ON chats (slack_user, id);

CREATE TABLE links (
    slack_user TEXT PRIMARY KEY,
    login      TEXT NOT NULL UNIQUE,
    user_id    BIGINT NOT NULL,
    sealed     BYTEA,
    created_at TIMESTAMPTZ NOT NULL
);

CREATE TABLE tickets (
    digest     TEXT PRIMARY KEY,
    sealed     BYTEA NOT NULL,
    expires_at TIMESTAMPTZ NOT NULL
);

CREATE TABLE computers (
    name       TEXT PRIMARY KEY,
    credential TEXT NOT NULL,
    embedded   BOOLEAN NOT NULL,
    pool       TEXT NOT NULL,
    spaces     TEXT,
    labels     TEXT,
    report     TEXT NOT NULL,
    seen_at    TIMESTAMPTZ NOT NULL,
    created_at TIMESTAMPTZ NOT NULL
);
CREATE INDEX computers_by_credential ON computers (credential);

CREATE TABLE servers (
    id         TEXT PRIMARY KEY,
    client     TEXT NOT NULL,
    joined_at  TIMESTAMPTZ NOT NULL,
    expires_at TIMESTAMPTZ NOT NULL
);

CREATE TABLE locks (
    key       TEXT PRIMARY KEY,
    server_id TEXT NOT NULL REFERENCES servers (id) ON DELETE CASCADE,
    hold      TEXT NOT NULL
);

CREATE TABLE github_writes (
    installation_id BIGINT NOT NULL,
    unix_nanos      BIGINT NOT NULL
);
CREATE INDEX github_writes_by_installation ON github_writes (installation_id, unix_nanos);

CREATE TABLE audits (
    id         BIGSERIAL PRIMARY KEY,
    login      TEXT NOT NULL,
    surface    TEXT NOT NULL,
    action     TEXT NOT NULL,
    detail     TEXT NOT NULL,
    run_id     BIGINT NOT NULL,
    created_at TIMESTAMPTZ NOT NULL
);

CREATE TABLE marks (
    name TEXT PRIMARY KEY,
    at   TIMESTAMPTZ NOT NULL
);

CREATE TABLE misses (
    guid        TEXT PRIMARY KEY,
    delivery_id BIGINT NOT NULL,
    tries       BIGINT NOT NULL,
    due_at      TIMESTAMPTZ NOT NULL,
    is_over     BOOLEAN NOT NULL,
    created_at  TIMESTAMPTZ NOT NULL
);

CREATE TABLE api_tokens (
    id           BIGSERIAL PRIMARY KEY,
    digest       TEXT NOT NULL UNIQUE,
    name         TEXT NOT NULL,
    login        TEXT NOT NULL,
    scopes       TEXT NOT NULL,
    repositories TEXT,
    created_at   TIMESTAMPTZ NOT NULL,
    expires_at   TIMESTAMPTZ NOT NULL,
    revoked_at   TIMESTAMPTZ NOT NULL,
    used_at      TIMESTAMPTZ NOT NULL
);

CREATE TABLE keyed_requests (
    key         TEXT PRIMARY KEY,
    fingerprint BYTEA NOT NULL,
    act         TEXT NOT NULL,
    run_id      BIGINT NOT NULL,
    created_at  TIMESTAMPTZ NOT NULL
);
CREATE INDEX keyed_requests_by_age ON keyed_requests (created_at);
