-- Made by make-dump.ts. Every key, token and credential in here is throwaway.
CREATE SCHEMA a2a;
CREATE TABLE a2a.event (
    task_key uuid NOT NULL,
    first_seq integer NOT NULL,
    last_seq integer NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    changes text NOT NULL
);
ALTER TABLE ONLY a2a.event ALTER COLUMN changes SET STORAGE EXTERNAL;
CREATE TABLE a2a.incident (
    task_key uuid NOT NULL,
    epoch integer NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    turn integer NOT NULL,
    kind text NOT NULL,
    detail text
);
CREATE TABLE a2a.installation (
    id uuid NOT NULL
);
CREATE TABLE a2a.migration (
    id integer NOT NULL,
    "timestamp" bigint NOT NULL,
    name character varying NOT NULL
);
CREATE SEQUENCE a2a.migration_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE a2a.migration_id_seq OWNED BY a2a.migration.id;
CREATE TABLE a2a.process (
    id integer NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    started_at timestamp with time zone NOT NULL,
    seen_at timestamp with time zone NOT NULL,
    locked_at timestamp with time zone
);
CREATE TABLE a2a.signing_key (
    kid text NOT NULL,
    algorithm text NOT NULL,
    public_jwk text NOT NULL,
    private_key text NOT NULL,
    active_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone
);
CREATE TABLE a2a.step (
    task_key uuid NOT NULL,
    key uuid NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    turn integer NOT NULL,
    name text NOT NULL,
    outcome text NOT NULL
);
CREATE TABLE a2a.task (
    key uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    status_at timestamp with time zone NOT NULL,
    started_at timestamp with time zone,
    due_at timestamp with time zone,
    seq integer DEFAULT 1 NOT NULL,
    folded_seq integer DEFAULT 1 NOT NULL,
    turn integer DEFAULT 1 NOT NULL,
    turn_seq integer DEFAULT 1 NOT NULL,
    epoch integer DEFAULT 1 NOT NULL,
    attempt integer DEFAULT 1 NOT NULL,
    takeovers integer DEFAULT 0 NOT NULL,
    output_bytes integer DEFAULT 0 NOT NULL,
    process_id integer,
    watched_by integer,
    durable boolean NOT NULL,
    pushed boolean NOT NULL,
    agent text NOT NULL,
    owner text NOT NULL,
    context_id text NOT NULL,
    chosen_id text,
    skill text NOT NULL,
    dialect text NOT NULL,
    state text NOT NULL,
    digest uuid,
    status_message text,
    request text NOT NULL,
    message text NOT NULL,
    artifacts text,
    reply text,
    question text,
    metadata text,
    memory text
);
ALTER TABLE ONLY a2a.task ALTER COLUMN message SET STORAGE EXTERNAL;
ALTER TABLE ONLY a2a.task ALTER COLUMN artifacts SET STORAGE EXTERNAL;
CREATE TABLE a2a.turn (
    task_key uuid NOT NULL,
    turn integer NOT NULL,
    first_seq integer NOT NULL,
    ended_at timestamp with time zone NOT NULL,
    digest uuid,
    request text NOT NULL,
    message text NOT NULL,
    artifacts text,
    reply text
);
ALTER TABLE ONLY a2a.turn ALTER COLUMN message SET STORAGE EXTERNAL;
ALTER TABLE ONLY a2a.turn ALTER COLUMN artifacts SET STORAGE EXTERNAL;
CREATE TABLE a2a.webhook (
    key uuid NOT NULL,
    task_key uuid NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    due_at timestamp with time zone,
    failing_since timestamp with time zone,
    delivered_seq integer DEFAULT 0 NOT NULL,
    pending_seq integer,
    stopped_seq integer,
    attempts integer DEFAULT 0 NOT NULL,
    epoch integer DEFAULT 1 NOT NULL,
    process_id integer,
    finished boolean DEFAULT false NOT NULL,
    id text NOT NULL,
    dialect text NOT NULL,
    url text NOT NULL,
    issuer text NOT NULL,
    secrets text,
    error text,
    unsent text
);
ALTER TABLE ONLY a2a.migration ALTER COLUMN id SET DEFAULT nextval('a2a.migration_id_seq'::regclass);
INSERT INTO a2a.event (task_key, first_seq, last_seq, at, changes) VALUES ('aa50ac3e-ce05-8680-a762-45cebe03ba9c', 2, 2, '2027-01-02 15:07:48.072132+00', '[{"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T15:07:48.017Z"}}]');
INSERT INTO a2a.event (task_key, first_seq, last_seq, at, changes) VALUES ('aa50ac3e-ce05-8680-a762-45cebe03ba9c', 3, 4, '2027-01-02 15:07:48.136388+00', '[{"artifact":{"artifactId":"turn-1-artifact-1","parts":[{"text":"1970-01-02T00:00:00.000Z 00ff27 "}]}},{"artifact":{"artifactId":"turn-1-artifact-1","parts":[{"text":"it''s \"quoted\" \\ $$ -- \u0000 \ud800 é 🙂 עברית\r\n\\.\n"}]},"append":true}]');
INSERT INTO a2a.event (task_key, first_seq, last_seq, at, changes) VALUES ('668f9533-85ec-8418-ae3d-99878b6e5b5c', 2, 2, '2027-01-02 15:07:48.400215+00', '[{"status":{"state":"TASK_STATE_AUTH_REQUIRED","timestamp":"2027-01-02T15:07:48.397Z","message":{"messageId":"3158a3b7-a923-4100-a56f-2e6e0a0ac813","contextId":"01a2d6f1-4eec-7821-bd86-dbf2898de809","taskId":"668f9533-85ec-8418-ae3d-99878b6e5b5c","role":"ROLE_AGENT","parts":[{"text":"Sign in first"}]}}}]');
INSERT INTO a2a.event (task_key, first_seq, last_seq, at, changes) VALUES ('668f9533-85ec-8418-ae3d-99878b6e5b5c', 3, 3, '2027-01-02 15:07:48.802479+00', '[{"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T15:07:48.800Z"}}]');
INSERT INTO a2a.event (task_key, first_seq, last_seq, at, changes) VALUES ('668f9533-85ec-8418-ae3d-99878b6e5b5c', 4, 5, '2027-01-02 15:07:48.851871+00', '[{"artifact":{"artifactId":"turn-2-artifact-1","parts":[{"text":"Welcome"}]},"lastChunk":true},{"status":{"state":"TASK_STATE_COMPLETED","timestamp":"2027-01-02T15:07:48.837Z"}}]');
INSERT INTO a2a.event (task_key, first_seq, last_seq, at, changes) VALUES ('a672fc50-3ebc-8033-a6ee-a6594dfbd489', 3, 3, '2027-01-02 15:07:49.178498+00', '[{"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T15:07:49.176Z"}}]');
INSERT INTO a2a.event (task_key, first_seq, last_seq, at, changes) VALUES ('a672fc50-3ebc-8033-a6ee-a6594dfbd489', 5, 5, '2027-01-02 15:07:49.711562+00', '[{"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T15:07:49.710Z"}}]');
INSERT INTO a2a.event (task_key, first_seq, last_seq, at, changes) VALUES ('43ec8858-382f-8679-a252-c550d5a79624', 3, 3, '2027-01-02 15:07:49.787922+00', '[{"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T15:07:49.787Z"}}]');
INSERT INTO a2a.event (task_key, first_seq, last_seq, at, changes) VALUES ('82c2aafc-7d15-8e52-ab4a-46e72e272e6d', 2, 2, '2027-01-02 15:07:50.203024+00', '[{"status":{"state":"TASK_STATE_CANCELED","timestamp":"2027-01-02T15:07:50.202Z"}}]');
INSERT INTO a2a.incident (task_key, epoch, at, turn, kind, detail) VALUES ('04b15ad7-6ec6-8d3f-a88e-7a430d2b1b49', 1, '2027-01-02 15:07:50.016722+00', 1, 'error', '"it''s \"quoted\" \\ $$ -- \u0000 \ud800 é 🙂 עברית\r\n\\.\n"');
INSERT INTO a2a.incident (task_key, epoch, at, turn, kind, detail) VALUES ('82c2aafc-7d15-8e52-ab4a-46e72e272e6d', 1, '2027-01-02 15:07:50.203024+00', 1, 'cancel', NULL);
INSERT INTO a2a.installation (id) VALUES ('80721d05-1864-42f6-84fa-d317df89f141');
INSERT INTO a2a.migration (id, "timestamp", name) VALUES (1, 1798761600000, 'Tasks1798761600000');
INSERT INTO a2a.migration (id, "timestamp", name) VALUES (2, 1798761700000, 'Webhooks1798761700000');
INSERT INTO a2a.signing_key (kid, algorithm, public_jwk, private_key, active_at, expires_at) VALUES ('O-awJ-7Erhlq7y1lPg2_8_dIAeSGMCy6o9C_J9Jt9Fc', 'ES256', '{"crv":"P-256","kty":"EC","x":"WVkm2-mQU_UhSTPlTusigDf3zD4gVzfCRGKHYbOP8RY","y":"RWubzOq4uxj6MVXyJedILyjsxhoRGlR-bqbQ244cLrE","kid":"O-awJ-7Erhlq7y1lPg2_8_dIAeSGMCy6o9C_J9Jt9Fc","alg":"ES256","use":"sig"}', 'aes-256-gcm:bQsDxDUigqMgyaM9IzyNgHA6mRubMAMxwiAo2RQYZJP8+b4WyoO/YxEDTgKpRlBPjzAWx+zzBAQu5xJ3Y7IWrVIGeMhIiKX8KWm/9JAAXvcxdrfdM8gyvUAIDVEet//XkLP7A8Tik49HPqOReNEmMFq2YC6B0yZVCx+zepGOwUHwL5iiZVwxwKrcau/ThReDI2KTQrQP3oQH/zymKN0xSVBXjhXkp8iws0afv5nl/h1a/I6w9daiE7ZAZpfkQ36Rp46AchnBDS7vwnEUVVzJJYsL6OaGTPdBHmOy3/aDi44i8IsXmsB86ZBkn2IXiPYpTId41+8OPCj+Wwj/77ufM08ij+modMQs0QrtUdU=', '2027-01-02 15:07:48.646806+00', NULL);
INSERT INTO a2a.signing_key (kid, algorithm, public_jwk, private_key, active_at, expires_at) VALUES ('jkhWeDUJBq3ReKNMPwHPVY3mQGC9BzqmCVbi6-537ZQ', 'RS256', '{"e":"AQAB","kty":"RSA","n":"zfXGTeE4bkOz_H4LN0LeX0dfqgGgdLVu-lCiEJzM470FZ822atGND8s4pHU6eRGme1_E_Ntwkn4ZgQy-V0BHQwC3DoDrVrbO6vFIfrgF29R2oEwbOuN4sgKanWXokucPQWC4ik5_iex5khaUc4rhP7zg6I-WtbECWJsPGYyshsMHhORFVjav1tHjbYpNCbKniKi5SImzr7JKta4fy3_YcV9KrAnFX3jzGRrop2De-fWpBuWadEqinUFru7PykWQcM8P42ccDhEUC_HLa7P7MA_BJXaHbEywnDxPAy5UUCvlzVEbo3Gi2WRbFnF7V7xPGNIcaRaLq_g9Y8mUceELPwQ","kid":"jkhWeDUJBq3ReKNMPwHPVY3mQGC9BzqmCVbi6-537ZQ","alg":"RS256","use":"sig"}', 'aes-256-gcm:UAKDjPfguDowLQM9khSWWNwwQF2t4t1EWJ02CWu/uP/Ggicp1Rpra+AKBOQWboMLPHh7K1vx/h6WRXowZABacOa9FdN5VdsT+f+A66L0VJp/LlTswnndW1vG4hCe+gcHxuSsh69QXCLnAT21amd2fAzGU718Wm06vbZniqYQ2oi98Vt8AWeK5BumzuK9ERmuBKJoXCrWVnJErp5JqLT61dXi5ljGq0XfKFfWMfS7OomSVMIgj7NRkHIl3cD/xoXBwgTH1aR0kJm6HVnWKgvU9LBazMvswlGML+5zBeuWLTI+CsHwpgbpdcevvqv8VKIWRKLu09oM/CBX16BP1+dn1ZgZd3p06hVhiUGoEgBDEplPjB+ykWMAeDteP5yBc6sQtM6HzGWU9QtAW8xR8GuSmbSUrM19c7rHssKAc+mpoxBFBOlu0D8fv2jYlqsc4DLfu0S484UOQLbLbTJlKKA1RHa5+WzfE+fh77hfZC6VLbNv+NUqRERtpeGsKugwLS/GoPZQovzebADj/Fr/YGOOAuTU/yHnZUkTvbybNbmKamGNsTXujrpsznDJwEO5HLnLuVmWT0e3+nEtYqZeqAyI5IdbgajqLQGzDFe3Ghh/dz6Vae35va9DXHf2kOZIf1nK+RaUlHAmVLci2il/qyfOSYBQFb2cZQaSv96eghIgn3ZGPcam+iKFltvaX8xMJogfdO8fi5Ij2lnOR2R32X6mcD18nuWe+BWs6SXPEGaQoNWT/h11osvqKkEDL+NcuwdTsTwGe3lZbXZsXbB2ZIPv6U817JHMg3rC00mhki3aN+w89iSuCI82wgnUL9lcWf340ayvTs7NO4hFEcqZ4E5z8uGwT7BfcgF0zA8jAmw3kkz1U/FXjhXudMZWpDNOXwNQRjQSIGqieYtTnXYxLPYt9E9Ac73/lD75ADHDAnRAtGjBJ1CuUzUQbdcPfRBYttx1uOUi5AxHeqz/t9bSqdpjhhC2unlj74I9/rF5hgTqSL7SqVmulH2cjJmr8YhNDGwGjiZZTadpcINnKHF+x2YW9X4dl0F/ObhroTnWEO/LBWrGgJel51NaUuHPsVTOLVmYDBDvWl9lvs9EhH0cJ6UAyjIEbPzPJfnmLffh+tZs3XIUQbMsm1VT5ZXSM7bHWMi/NkkW7hb+SAJASK/IoDuwiZlbm8FsMx+mbecgaF5+/gkf8PGuwrHkKHNTVWhqAEoqiNXPobeKqlilAq0pzT2uUqeumvkOaMbV9JrBzf2lEWRSt6JO7xST0wAkQPg9NBVJR6mCt7kdGVlRwfSzzRSobUWHg7+c7G+8cFw73uPwsXR4YNTuhPPwYDidb3fApKVd524eROBqNlaz9qf5Gs6YtfwI7sK5/qxowaJ6Khux2dWDoWWpQqOOiUf2boSQQrXb8qShxuOyMzIDb4MLhmXYkowsbWFs3ED563J2St/DUp2FC48wcKm91oDppjQ6TDOKrupUFYPqUjgJPFc4NHL0Yh3y8Ne1niZWDyMIvzuFCAFXXtfQwBMhik0v+TWnDkSc87f7UKQUQahujugiID5ZOCFqBzHzeZ0rOye2SX7s6FhcX44uhP6UXAOdX4mdZDnBRD/4bN6hMSrL+95mvFkm81lP7i43iCA6+I3DRb1zHZccadVkIB0sNnjHb8pXFmu0IRBQ3SK6OnAut7xLTgv6QbSWhe2z2eUYsFMlqb6mcQMyho+MHZDcu+3R8Wx7Ph0U4OOHfBRXOFMNPBGgCx/wN/x37W/Q+CuDmJgmeV2jyM0ob/HSi2ocy4cyOBHPJCgfru9ZdZsPhdYbXoFduQbpGP0PjhY5JX3vtd39VWwrfXV3Yf8UGpxbZm1AdA9vG6e7D5zyMOf8y8IFmSnkSGuznZB8+2N9FKScdavVqp7O+QM4FL/7/1gs1/XMm1YDUec4UEGa/8WaB64bjP3UdYyMvT2zqmv+d4/b/k64bbpomaci1es11RpInsLZWzrN0uV12FjeONhw659sEWyAwn7HFVworqnnPZQGp8x3yqD5Gefu/W7uu+nrCqJ7brvavBTXuNuUwEFn/HxCr4+tX+R6AHnxh5+SQTqTORatBmDJXLhuYGoea4Deo7Qs0d8d4MwWBbHvqksT0sSh4QcOIn8oIQ7ippffR4oPxlc6UEUg2yW3MBEa1pRqB7xxC2CAQhu1c5AxORhTe0n5EgL/aAeuQ8ruTjWjqqWv6Rpi+JmYchUiUkIg9NnD7zTrQCXHJR0j8lCbhftgG09qylYQtLvS6VDr6hsNCTaWCfXfNyEMk4nqwxDMPcIj/neHR6yMu84vZKH0UQ==', '2027-01-02 15:07:52.716658+00', NULL);
INSERT INTO a2a.step (task_key, key, at, turn, name, outcome) VALUES ('aa50ac3e-ce05-8680-a762-45cebe03ba9c', '6e9de9c0-a7dc-8d50-aaf0-5e250ca5d6ab', '2027-01-02 15:07:48.072132+00', 1, '"load"', '{"result":{"at":{"$":"date","value":"1970-01-02T00:00:00.000Z"},"bytes":{"$":"bytes","value":"AP8n"}},"output":[]}');
INSERT INTO a2a.step (task_key, key, at, turn, name, outcome) VALUES ('aa50ac3e-ce05-8680-a762-45cebe03ba9c', 'ece5ab6b-2ff4-8e9a-ace1-55bed894526f', '2027-01-02 15:07:48.136388+00', 1, '"it''s \"quoted\" \\ $$ -- \u0000 \ud800 é 🙂 עברית\r\n\\.\n"', '{"result":{"$":"undefined"},"output":[{"parts":[{"text":"it''s \"quoted\" \\ $$ -- \u0000 \ud800 é 🙂 עברית\r\n\\.\n"}],"isChunk":true}]}');
INSERT INTO a2a.task (key, created_at, status_at, started_at, due_at, seq, folded_seq, turn, turn_seq, epoch, attempt, takeovers, output_bytes, process_id, watched_by, durable, pushed, agent, owner, context_id, chosen_id, skill, dialect, state, digest, status_message, request, message, artifacts, reply, question, metadata, memory) VALUES ('103e1e7a-ddab-87e5-a0ae-84ac7b5428de', '2027-01-02 15:07:47.469+00', '2027-01-02 15:07:47.617+00', NULL, NULL, 3, 3, 1, 1, 1, 1, 0, 74, NULL, NULL, false, false, 'default', 'caller:ada', '01a2d6f1-4b8c-74a8-8dc0-212671b46673', 'chosen by a 0.1 caller', 'echo', '0.1', 'TASK_STATE_COMPLETED', NULL, NULL, '{"caller":{"kind":"identified","id":"ada","scopes":[],"claims":{}}}', '{"messageId":"cdf3a1a8-1cf8-4624-90e4-2cf8c3cef361","role":"ROLE_USER","parts":[{"text":"old"}]}', '[{"artifact":{"artifactId":"turn-1-artifact-1","parts":[{"text":"old"},{"raw":"AAH+","mediaType":"application/octet-stream"}]},"lastChunk":true}]', NULL, NULL, NULL, NULL);
INSERT INTO a2a.task (key, created_at, status_at, started_at, due_at, seq, folded_seq, turn, turn_seq, epoch, attempt, takeovers, output_bytes, process_id, watched_by, durable, pushed, agent, owner, context_id, chosen_id, skill, dialect, state, digest, status_message, request, message, artifacts, reply, question, metadata, memory) VALUES ('aa50ac3e-ce05-8680-a762-45cebe03ba9c', '2027-01-02 15:07:47.777+00', '2027-01-02 15:07:48.017+00', '2027-01-02 15:07:47.956893+00', NULL, 4, 1, 1, 1, 2, 1, 0, 0, 2140544806, NULL, true, false, 'default', 'caller:ada', '01a2d6f1-4cc1-78ee-bd7f-6de2a8b5677d', NULL, 'import', '1.0', 'TASK_STATE_WORKING', NULL, NULL, '{"caller":{"kind":"identified","id":"ada","scopes":[],"claims":{}}}', '{"messageId":"ce03921d-13e7-4c57-a478-13d3d537d557","role":"ROLE_USER","parts":[{"text":"rows"}],"metadata":{"skillId":"import"}}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO a2a.task (key, created_at, status_at, started_at, due_at, seq, folded_seq, turn, turn_seq, epoch, attempt, takeovers, output_bytes, process_id, watched_by, durable, pushed, agent, owner, context_id, chosen_id, skill, dialect, state, digest, status_message, request, message, artifacts, reply, question, metadata, memory) VALUES ('668f9533-85ec-8418-ae3d-99878b6e5b5c', '2027-01-02 15:07:48.333+00', '2027-01-02 15:07:48.837+00', NULL, NULL, 5, 5, 2, 3, 2, 1, 0, 48, NULL, NULL, false, true, 'default', 'caller:ada', '01a2d6f1-4eec-7821-bd86-dbf2898de809', NULL, 'login', '1.0', 'TASK_STATE_COMPLETED', 'b8b8649c-577c-8c9b-a773-df7232346f9d', NULL, '{"caller":{"kind":"identified","id":"ada","scopes":[],"claims":{}}}', '{"messageId":"43b4af64-f2f5-4870-960f-02a31465a81a","taskId":"668f9533-85ec-8418-ae3d-99878b6e5b5c","role":"ROLE_USER","parts":[{"text":"signed in"}]}', '[{"artifact":{"artifactId":"turn-2-artifact-1","parts":[{"text":"Welcome"}]},"lastChunk":true}]', NULL, NULL, NULL, NULL);
INSERT INTO a2a.task (key, created_at, status_at, started_at, due_at, seq, folded_seq, turn, turn_seq, epoch, attempt, takeovers, output_bytes, process_id, watched_by, durable, pushed, agent, owner, context_id, chosen_id, skill, dialect, state, digest, status_message, request, message, artifacts, reply, question, metadata, memory) VALUES ('8e975830-3be8-8116-a1c8-2408a8c30e98', '2027-01-02 15:07:48.985+00', '2027-01-02 15:07:49.004+00', NULL, NULL, 3, 3, 1, 1, 1, 1, 0, 471, NULL, NULL, false, false, 'default', 'caller:ada', 'kept', NULL, 'echo', '1.0', 'TASK_STATE_COMPLETED', NULL, NULL, '{"caller":{"kind":"identified","id":"ada","scopes":[],"claims":{}}}', '{"messageId":"every part","contextId":"kept","role":"ROLE_USER","parts":[{"text":"it''s \"quoted\" \\ $$ -- \u0000 \ud800 é 🙂 עברית\r\n\\.\n","mediaType":"text/plain","metadata":{"it''s \"quoted\" \\ $$ -- \u0000 \ud800 é 🙂 עברית\r\n\\.\n":1}},{"data":{"z":[null,1.5e-7,{"$":"date"}],"a":"it''s \"quoted\" \\ $$ -- \u0000 \ud800 é 🙂 עברית\r\n\\.\n"}},{"raw":"AP8nXA==","filename":"o''dd.bin","mediaType":"application/octet-stream"},{"url":"https://files.example/a%20b?c=d&e","filename":"ü.pdf","mediaType":"application/pdf"}],"metadata":{"z":1,"a":2}}', '[{"artifact":{"artifactId":"turn-1-artifact-1","parts":[{"text":"it''s \"quoted\" \\ $$ -- \u0000 \ud800 é 🙂 עברית\r\n\\.\n","mediaType":"text/plain","metadata":{"it''s \"quoted\" \\ $$ -- \u0000 \ud800 é 🙂 עברית\r\n\\.\n":1}},{"data":{"z":[null,1.5e-7,{"$":"date"}],"a":"it''s \"quoted\" \\ $$ -- \u0000 \ud800 é 🙂 עברית\r\n\\.\n"}},{"raw":"AP8nXA==","filename":"o''dd.bin","mediaType":"application/octet-stream"},{"url":"https://files.example/a%20b?c=d&e","filename":"ü.pdf","mediaType":"application/pdf"},{"raw":"AAH+","mediaType":"application/octet-stream"}]},"lastChunk":true}]', NULL, NULL, NULL, NULL);
INSERT INTO a2a.task (key, created_at, status_at, started_at, due_at, seq, folded_seq, turn, turn_seq, epoch, attempt, takeovers, output_bytes, process_id, watched_by, durable, pushed, agent, owner, context_id, chosen_id, skill, dialect, state, digest, status_message, request, message, artifacts, reply, question, metadata, memory) VALUES ('a672fc50-3ebc-8033-a6ee-a6594dfbd489', '2027-01-02 15:07:49.042+00', '2027-01-02 15:07:49.735+00', NULL, NULL, 7, 7, 3, 5, 3, 1, 0, 166, NULL, NULL, false, false, 'default', 'caller:ada', '01a2d6f1-51b2-7b59-b2dc-74d40addd78c', NULL, 'order', '1.0', 'TASK_STATE_COMPLETED', '68b7643b-3938-807c-a76a-819d09453570', NULL, '{"caller":{"kind":"identified","id":"ada","scopes":[],"claims":{}},"answerData":{"count":2}}', '{"messageId":"974e9183-30fa-453e-a0ae-026e501c00b3","taskId":"a672fc50-3ebc-8033-a6ee-a6594dfbd489","role":"ROLE_USER","parts":[{"data":{"count":2}}]}', '[{"artifact":{"artifactId":"turn-3-artifact-1","parts":[{"data":{"item":"socks","answers":["it''s \"quoted\" \\ $$ -- \u0000 \ud800 é 🙂 עברית\r\n\\.\n",{"count":2}],"since":0}}]},"lastChunk":true}]', NULL, NULL, NULL, '{"answers":["it''s \"quoted\" \\ $$ -- \u0000 \ud800 é 🙂 עברית\r\n\\.\n"],"since":{"$":"date","value":"1970-01-01T00:00:00.000Z"}}');
INSERT INTO a2a.task (key, created_at, status_at, started_at, due_at, seq, folded_seq, turn, turn_seq, epoch, attempt, takeovers, output_bytes, process_id, watched_by, durable, pushed, agent, owner, context_id, chosen_id, skill, dialect, state, digest, status_message, request, message, artifacts, reply, question, metadata, memory) VALUES ('43ec8858-382f-8679-a252-c550d5a79624', '2027-01-02 15:07:49.748+00', '2027-01-02 15:07:49.829+00', NULL, NULL, 4, 4, 2, 3, 2, 1, 0, 32, NULL, NULL, false, false, 'default', 'caller:ada', '01a2d6f1-5474-7318-9394-aeda25547463', NULL, 'order', '1.0', 'TASK_STATE_INPUT_REQUIRED', '883eaa13-fe38-8338-a174-c6c1d250acdf', '{"messageId":"0273711d-0005-4846-9d5e-e2ef215fa7b3","contextId":"01a2d6f1-5474-7318-9394-aeda25547463","taskId":"43ec8858-382f-8679-a252-c550d5a79624","role":"ROLE_AGENT","parts":[{"text":"How many?"}],"metadata":{"answerSchema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","properties":{"count":{"type":"integer","minimum":-9007199254740991,"maximum":9007199254740991}},"required":["count"]}}}', '{"caller":{"kind":"identified","id":"ada","scopes":[],"claims":{}}}', '{"messageId":"colour","taskId":"43ec8858-382f-8679-a252-c550d5a79624","role":"ROLE_USER","parts":[{"text":"it''s \"quoted\" \\ $$ -- \u0000 \ud800 é 🙂 עברית\r\n\\.\n"}]}', NULL, NULL, '{"schema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","properties":{"count":{"type":"integer","minimum":-9007199254740991,"maximum":9007199254740991}},"required":["count"]}}', NULL, '{"answers":["it''s \"quoted\" \\ $$ -- \u0000 \ud800 é 🙂 עברית\r\n\\.\n"],"since":{"$":"date","value":"1970-01-01T00:00:00.000Z"}}');
INSERT INTO a2a.task (key, created_at, status_at, started_at, due_at, seq, folded_seq, turn, turn_seq, epoch, attempt, takeovers, output_bytes, process_id, watched_by, durable, pushed, agent, owner, context_id, chosen_id, skill, dialect, state, digest, status_message, request, message, artifacts, reply, question, metadata, memory) VALUES ('133d70be-9300-87ff-a5da-9101467ef43c', '2027-01-02 15:07:49.864+00', '2027-01-02 15:07:49.89+00', NULL, NULL, 2, 2, 1, 1, 1, 1, 0, 16, NULL, NULL, false, false, 'default', 'caller:ada', '01a2d6f1-54e8-7fb2-b52a-ef5d959cf5bb', NULL, 'login', '1.0', 'TASK_STATE_AUTH_REQUIRED', NULL, '{"messageId":"ab57784b-584d-4eb3-94e0-47d0158fd221","contextId":"01a2d6f1-54e8-7fb2-b52a-ef5d959cf5bb","taskId":"133d70be-9300-87ff-a5da-9101467ef43c","role":"ROLE_AGENT","parts":[{"text":"Sign in first"}]}', '{"caller":{"kind":"identified","id":"ada","scopes":[],"claims":{}}}', '{"messageId":"1155fd4c-180d-46ad-ad68-70219719dbef","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"login"}}', NULL, NULL, '{}', NULL, NULL);
INSERT INTO a2a.task (key, created_at, status_at, started_at, due_at, seq, folded_seq, turn, turn_seq, epoch, attempt, takeovers, output_bytes, process_id, watched_by, durable, pushed, agent, owner, context_id, chosen_id, skill, dialect, state, digest, status_message, request, message, artifacts, reply, question, metadata, memory) VALUES ('04598acd-4fbb-8b6f-ac96-ee304524fef9', '2027-01-02 15:07:49.914+00', '2027-01-02 15:07:49.964+00', NULL, NULL, 2, 2, 1, 1, 1, 1, 0, 51, NULL, NULL, false, false, 'default', 'caller:ada', '01a2d6f1-551a-78ed-b185-f91999763192', NULL, 'reject', '1.0', 'TASK_STATE_REJECTED', NULL, '{"messageId":"98307cc1-7440-4f78-ae52-815d801a3318","contextId":"01a2d6f1-551a-78ed-b185-f91999763192","taskId":"04598acd-4fbb-8b6f-ac96-ee304524fef9","role":"ROLE_AGENT","parts":[{"text":"it''s \"quoted\" \\ $$ -- \u0000 \ud800 é 🙂 עברית\r\n\\.\n"}]}', '{"caller":{"kind":"identified","id":"ada","scopes":[],"claims":{}}}', '{"messageId":"f7fa9a69-8b03-4f0e-a7e6-5283b388282e","role":"ROLE_USER","parts":[{"text":"no"}],"metadata":{"skillId":"reject"}}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO a2a.task (key, created_at, status_at, started_at, due_at, seq, folded_seq, turn, turn_seq, epoch, attempt, takeovers, output_bytes, process_id, watched_by, durable, pushed, agent, owner, context_id, chosen_id, skill, dialect, state, digest, status_message, request, message, artifacts, reply, question, metadata, memory) VALUES ('04b15ad7-6ec6-8d3f-a88e-7a430d2b1b49', '2027-01-02 15:07:50.004+00', '2027-01-02 15:07:50.016+00', NULL, NULL, 2, 2, 1, 1, 1, 1, 0, 0, NULL, NULL, false, false, 'default', 'caller:ada', '01a2d6f1-5574-748c-a16a-68d0320267f4', NULL, 'fail', '1.0', 'TASK_STATE_FAILED', NULL, '{"messageId":"073060a8-1a5d-4c82-9aa1-a7464b62b8cb","contextId":"01a2d6f1-5574-748c-a16a-68d0320267f4","taskId":"04b15ad7-6ec6-8d3f-a88e-7a430d2b1b49","role":"ROLE_AGENT","parts":[{"text":"it''s \"quoted\" \\ $$ -- \u0000 \ud800 é 🙂 עברית\r\n\\.\n"}]}', '{"caller":{"kind":"identified","id":"ada","scopes":[],"claims":{}}}', '{"messageId":"fb7aa78e-85df-40ee-a286-ea90b1f54830","role":"ROLE_USER","parts":[{"text":"no"}],"metadata":{"skillId":"fail"}}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO a2a.task (key, created_at, status_at, started_at, due_at, seq, folded_seq, turn, turn_seq, epoch, attempt, takeovers, output_bytes, process_id, watched_by, durable, pushed, agent, owner, context_id, chosen_id, skill, dialect, state, digest, status_message, request, message, artifacts, reply, question, metadata, memory) VALUES ('82c2aafc-7d15-8e52-ab4a-46e72e272e6d', '2027-01-02 15:07:50.083+00', '2027-01-02 15:07:50.202+00', NULL, NULL, 2, 1, 1, 1, 2, 1, 0, 0, NULL, NULL, false, false, 'default', 'caller:ada', '01a2d6f1-55c3-750c-bebd-cb7fead18f2e', NULL, 'hold', '1.0', 'TASK_STATE_CANCELED', NULL, NULL, '{"caller":{"kind":"identified","id":"ada","scopes":[],"claims":{}}}', '{"messageId":"bcdf825c-cf22-4bfc-b476-365375e14cfa","role":"ROLE_USER","parts":[{"text":"stop"}],"metadata":{"skillId":"hold"}}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO a2a.task (key, created_at, status_at, started_at, due_at, seq, folded_seq, turn, turn_seq, epoch, attempt, takeovers, output_bytes, process_id, watched_by, durable, pushed, agent, owner, context_id, chosen_id, skill, dialect, state, digest, status_message, request, message, artifacts, reply, question, metadata, memory) VALUES ('e003962d-89f3-84f0-a61c-ba0802746fb4', '2027-01-02 15:07:50.288+00', '2027-01-02 15:07:50.288+00', NULL, NULL, 1, 1, 1, 1, 1, 1, 0, 0, 2140544806, NULL, false, false, 'default', 'caller:ada', '01a2d6f1-5690-7490-bff9-58b29e01f5c8', NULL, 'hold', '1.0', 'TASK_STATE_WORKING', NULL, NULL, '{"caller":{"kind":"identified","id":"ada","scopes":[],"claims":{}}}', '{"messageId":"f3973101-0d65-4260-b0e2-83cb10353bec","role":"ROLE_USER","parts":[{"text":"go on"}],"metadata":{"skillId":"hold"}}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO a2a.task (key, created_at, status_at, started_at, due_at, seq, folded_seq, turn, turn_seq, epoch, attempt, takeovers, output_bytes, process_id, watched_by, durable, pushed, agent, owner, context_id, chosen_id, skill, dialect, state, digest, status_message, request, message, artifacts, reply, question, metadata, memory) VALUES ('3bf288ae-a284-8e68-a0f9-821bc78e3256', '2027-01-02 15:07:50.301+00', '2027-01-02 15:07:50.301+00', NULL, '2027-01-02 15:07:55.302235+00', 1, 1, 1, 1, 1, 1, 0, 0, NULL, NULL, true, false, 'default', 'caller:ada', '01a2d6f1-569d-735b-afff-61a225629581', NULL, 'import', '1.0', 'TASK_STATE_SUBMITTED', NULL, NULL, '{"caller":{"kind":"identified","id":"ada","scopes":[],"claims":{}}}', '{"messageId":"5f2c542c-bc70-4bd1-8434-c9b787c16ce2","role":"ROLE_USER","parts":[{"text":"more rows"}],"metadata":{"skillId":"import"}}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO a2a.turn (task_key, turn, first_seq, ended_at, digest, request, message, artifacts, reply) VALUES ('668f9533-85ec-8418-ae3d-99878b6e5b5c', 1, 1, '2027-01-02 15:07:48.397+00', NULL, '{"caller":{"kind":"identified","id":"ada","scopes":[],"claims":{}}}', '{"messageId":"f1b26277-116a-4681-aff3-52e3fcac083f","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"login"}}', NULL, '{"messageId":"3158a3b7-a923-4100-a56f-2e6e0a0ac813","contextId":"01a2d6f1-4eec-7821-bd86-dbf2898de809","taskId":"668f9533-85ec-8418-ae3d-99878b6e5b5c","role":"ROLE_AGENT","parts":[{"text":"Sign in first"}]}');
INSERT INTO a2a.turn (task_key, turn, first_seq, ended_at, digest, request, message, artifacts, reply) VALUES ('a672fc50-3ebc-8033-a6ee-a6594dfbd489', 1, 1, '2027-01-02 15:07:49.049+00', NULL, '{"caller":{"kind":"identified","id":"ada","scopes":[],"claims":{}}}', '{"messageId":"9e159851-7a3b-44a4-bc1d-1e3d0e1cf6df","role":"ROLE_USER","parts":[{"text":"socks"}],"metadata":{"skillId":"order"}}', NULL, '{"messageId":"70e7d3d7-40e5-48e4-8468-021247189dc0","contextId":"01a2d6f1-51b2-7b59-b2dc-74d40addd78c","taskId":"a672fc50-3ebc-8033-a6ee-a6594dfbd489","role":"ROLE_AGENT","parts":[{"text":"Which colour?"}]}');
INSERT INTO a2a.turn (task_key, turn, first_seq, ended_at, digest, request, message, artifacts, reply) VALUES ('a672fc50-3ebc-8033-a6ee-a6594dfbd489', 2, 3, '2027-01-02 15:07:49.226+00', 'fcbccb7b-68e0-8669-a898-42e3d35d6c87', '{"caller":{"kind":"identified","id":"ada","scopes":[],"claims":{}}}', '{"messageId":"colour","taskId":"a672fc50-3ebc-8033-a6ee-a6594dfbd489","role":"ROLE_USER","parts":[{"text":"it''s \"quoted\" \\ $$ -- \u0000 \ud800 é 🙂 עברית\r\n\\.\n"}]}', NULL, '{"messageId":"1a4c1184-00b9-4ef4-ace1-1ea80684281f","contextId":"01a2d6f1-51b2-7b59-b2dc-74d40addd78c","taskId":"a672fc50-3ebc-8033-a6ee-a6594dfbd489","role":"ROLE_AGENT","parts":[{"text":"How many?"}],"metadata":{"answerSchema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","properties":{"count":{"type":"integer","minimum":-9007199254740991,"maximum":9007199254740991}},"required":["count"]}}}');
INSERT INTO a2a.turn (task_key, turn, first_seq, ended_at, digest, request, message, artifacts, reply) VALUES ('43ec8858-382f-8679-a252-c550d5a79624', 1, 1, '2027-01-02 15:07:49.755+00', NULL, '{"caller":{"kind":"identified","id":"ada","scopes":[],"claims":{}}}', '{"messageId":"5dd424eb-6fef-4a1a-9d69-ab0568bc7bbc","role":"ROLE_USER","parts":[{"text":"socks"}],"metadata":{"skillId":"order"}}', NULL, '{"messageId":"93c803fc-39e9-459b-bbd7-5686656473e3","contextId":"01a2d6f1-5474-7318-9394-aeda25547463","taskId":"43ec8858-382f-8679-a252-c550d5a79624","role":"ROLE_AGENT","parts":[{"text":"Which colour?"}]}');
INSERT INTO a2a.webhook (key, task_key, created_at, due_at, failing_since, delivered_seq, pending_seq, stopped_seq, attempts, epoch, process_id, finished, id, dialect, url, issuer, secrets, error, unsent) VALUES ('01a2d6f1-4f2c-70ea-bf83-a9bf4bfb5fb8', '668f9533-85ec-8418-ae3d-99878b6e5b5c', '2027-01-02 15:07:48.397897+00', '2027-01-02 15:17:48.952672+00', '2027-01-02 15:07:48.952672+00', 2, 3, NULL, 1, 2, NULL, false, '64ca68ce-1244-8f43-ab21-cc3715a23c82', '1.0', 'http://127.0.0.1:35875/', 'urn:nest-a2a:agent:default', 'aes-256-gcm:cd4z7oj2Cp+XYOoHwy05qojjXvtTPwyH8mEJ8gZOAUCWs4+N8c3LufdOr0Vr20Tfc02KMYdvuW5JPIrAkdVONmNqaAKsrVJvjqDdILUZXsgT96GIQfDObBFb0gTpefejQUPbKRE+HhNXmXmNaPtwcccDUltPqIfMR5dc+A==', 'HTTP 503', '[{"id":"24f5b716-d221-86f3-aba6-9498ae3cbada","taskId":"668f9533-85ec-8418-ae3d-99878b6e5b5c","body":"{\"statusUpdate\":{\"taskId\":\"668f9533-85ec-8418-ae3d-99878b6e5b5c\",\"contextId\":\"01a2d6f1-4eec-7821-bd86-dbf2898de809\",\"status\":{\"state\":\"TASK_STATE_WORKING\",\"timestamp\":\"2027-01-02T15:07:48.800Z\"}}}","statusAt":"2027-01-02T15:07:48.800Z"}]');
SELECT pg_catalog.setval('a2a.migration_id_seq', 2, true);
ALTER TABLE ONLY a2a.migration
    ADD CONSTRAINT "PK_3043fc6b8af7c99b8b98830094f" PRIMARY KEY (id);
ALTER TABLE ONLY a2a.event
    ADD CONSTRAINT event_pkey PRIMARY KEY (task_key, last_seq);
ALTER TABLE ONLY a2a.incident
    ADD CONSTRAINT incident_pkey PRIMARY KEY (task_key, epoch);
ALTER TABLE ONLY a2a.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (id);
ALTER TABLE ONLY a2a.process
    ADD CONSTRAINT process_pkey PRIMARY KEY (id);
ALTER TABLE ONLY a2a.signing_key
    ADD CONSTRAINT signing_key_pkey PRIMARY KEY (kid);
ALTER TABLE ONLY a2a.step
    ADD CONSTRAINT step_pkey PRIMARY KEY (task_key, key);
ALTER TABLE ONLY a2a.task
    ADD CONSTRAINT task_pkey PRIMARY KEY (key);
ALTER TABLE ONLY a2a.turn
    ADD CONSTRAINT turn_pkey PRIMARY KEY (task_key, turn);
ALTER TABLE ONLY a2a.webhook
    ADD CONSTRAINT webhook_pkey PRIMARY KEY (key);
ALTER TABLE ONLY a2a.webhook
    ADD CONSTRAINT webhook_task_key_id_key UNIQUE (task_key, id);
CREATE INDEX event_by_time ON a2a.event USING btree (at);
CREATE UNIQUE INDEX signing_key_newest ON a2a.signing_key USING btree (algorithm) WHERE (expires_at IS NULL);
CREATE INDEX task_by_chosen_id ON a2a.task USING btree (chosen_id) WHERE (chosen_id IS NOT NULL);
CREATE INDEX task_by_context ON a2a.task USING btree (context_id, status_at);
CREATE INDEX task_by_due_time ON a2a.task USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX task_by_owner ON a2a.task USING btree (owner, agent, status_at, key);
CREATE INDEX task_by_process ON a2a.task USING btree (process_id) WHERE (process_id IS NOT NULL);
CREATE INDEX task_by_rare_state ON a2a.task USING btree (state, status_at) WHERE ((state <> 'TASK_STATE_COMPLETED'::text) AND (process_id IS NULL));
CREATE INDEX task_by_time ON a2a.task USING btree (status_at);
CREATE INDEX turn_by_digest ON a2a.turn USING btree (task_key, digest) WHERE (digest IS NOT NULL);
CREATE INDEX turn_with_artifacts ON a2a.turn USING btree (task_key, turn) WHERE (artifacts IS NOT NULL);
CREATE INDEX webhook_failing ON a2a.webhook USING btree (key) WHERE (failing_since IS NOT NULL);
CREATE INDEX webhook_open ON a2a.webhook USING btree (key) WHERE ((NOT finished) AND (stopped_seq IS NULL));
ALTER TABLE ONLY a2a.event
    ADD CONSTRAINT event_task_key_fkey FOREIGN KEY (task_key) REFERENCES a2a.task(key) ON DELETE CASCADE;
ALTER TABLE ONLY a2a.incident
    ADD CONSTRAINT incident_task_key_fkey FOREIGN KEY (task_key) REFERENCES a2a.task(key) ON DELETE CASCADE;
ALTER TABLE ONLY a2a.step
    ADD CONSTRAINT step_task_key_fkey FOREIGN KEY (task_key) REFERENCES a2a.task(key) ON DELETE CASCADE;
ALTER TABLE ONLY a2a.turn
    ADD CONSTRAINT turn_task_key_fkey FOREIGN KEY (task_key) REFERENCES a2a.task(key) ON DELETE CASCADE;
ALTER TABLE ONLY a2a.webhook
    ADD CONSTRAINT webhook_task_key_fkey FOREIGN KEY (task_key) REFERENCES a2a.task(key) ON DELETE CASCADE;
