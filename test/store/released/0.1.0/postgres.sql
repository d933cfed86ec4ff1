SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA pgboss;
CREATE TYPE pgboss.job_state AS ENUM (
    'created',
    'retry',
    'active',
    'completed',
    'cancelled',
    'failed'
);
CREATE FUNCTION pgboss.create_queue(queue_name text, options json) RETURNS void
    LANGUAGE plpgsql
    AS $_$
    DECLARE
      table_name varchar := 'j' || encode(sha224(queue_name::bytea), 'hex');
      queue_created_on timestamptz;
    BEGIN
      WITH q as (
      INSERT INTO pgboss.queue (
        name,
        policy,
        retry_limit,
        retry_delay,
        retry_backoff,
        expire_seconds,
        retention_minutes,
        dead_letter,
        partition_name
      )
      VALUES (
        queue_name,
        options->>'policy',
        (options->>'retryLimit')::int,
        (options->>'retryDelay')::int,
        (options->>'retryBackoff')::bool,
        (options->>'expireInSeconds')::int,
        (options->>'retentionMinutes')::int,
        options->>'deadLetter',
        table_name
      )
      ON CONFLICT DO NOTHING
      RETURNING created_on
      )
      SELECT created_on into queue_created_on from q;
      IF queue_created_on IS NULL THEN
        RETURN;
      END IF;
      EXECUTE format('CREATE TABLE pgboss.%I (LIKE pgboss.job INCLUDING DEFAULTS)', table_name);
      EXECUTE format('ALTER TABLE pgboss.%1$I ADD PRIMARY KEY (name, id)', table_name);
      EXECUTE format('ALTER TABLE pgboss.%1$I ADD CONSTRAINT q_fkey FOREIGN KEY (name) REFERENCES pgboss.queue (name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED', table_name);
      EXECUTE format('ALTER TABLE pgboss.%1$I ADD CONSTRAINT dlq_fkey FOREIGN KEY (dead_letter) REFERENCES pgboss.queue (name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED', table_name);
      EXECUTE format('CREATE UNIQUE INDEX %1$s_i1 ON pgboss.%1$I (name, COALESCE(singleton_key, '''')) WHERE state = ''created'' AND policy = ''short''', table_name);
      EXECUTE format('CREATE UNIQUE INDEX %1$s_i2 ON pgboss.%1$I (name, COALESCE(singleton_key, '''')) WHERE state = ''active'' AND policy = ''singleton''', table_name);
      EXECUTE format('CREATE UNIQUE INDEX %1$s_i3 ON pgboss.%1$I (name, state, COALESCE(singleton_key, '''')) WHERE state <= ''active'' AND policy = ''stately''', table_name);
      EXECUTE format('CREATE UNIQUE INDEX %1$s_i4 ON pgboss.%1$I (name, singleton_on, COALESCE(singleton_key, '''')) WHERE state <> ''cancelled'' AND singleton_on IS NOT NULL', table_name);
      EXECUTE format('CREATE INDEX %1$s_i5 ON pgboss.%1$I (name, start_after) INCLUDE (priority, created_on, id) WHERE state < ''active''', table_name);
      EXECUTE format('ALTER TABLE pgboss.%I ADD CONSTRAINT cjc CHECK (name=%L)', table_name, queue_name);
      EXECUTE format('ALTER TABLE pgboss.job ATTACH PARTITION pgboss.%I FOR VALUES IN (%L)', table_name, queue_name);
    END;
    $_$;
CREATE FUNCTION pgboss.delete_queue(queue_name text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    DECLARE
      table_name varchar;
    BEGIN
      WITH deleted as (
        DELETE FROM pgboss.queue
        WHERE name = queue_name
        RETURNING partition_name
      )
      SELECT partition_name from deleted INTO table_name;
      EXECUTE format('DROP TABLE IF EXISTS pgboss.%I', table_name);
    END;
    $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE pgboss.archive (
    id uuid CONSTRAINT job_id_not_null NOT NULL,
    name text CONSTRAINT job_name_not_null NOT NULL,
    priority integer CONSTRAINT job_priority_not_null NOT NULL,
    data jsonb,
    state pgboss.job_state CONSTRAINT job_state_not_null NOT NULL,
    retry_limit integer CONSTRAINT job_retry_limit_not_null NOT NULL,
    retry_count integer CONSTRAINT job_retry_count_not_null NOT NULL,
    retry_delay integer CONSTRAINT job_retry_delay_not_null NOT NULL,
    retry_backoff boolean CONSTRAINT job_retry_backoff_not_null NOT NULL,
    start_after timestamp with time zone CONSTRAINT job_start_after_not_null NOT NULL,
    started_on timestamp with time zone,
    singleton_key text,
    singleton_on timestamp without time zone,
    expire_in interval CONSTRAINT job_expire_in_not_null NOT NULL,
    created_on timestamp with time zone CONSTRAINT job_created_on_not_null NOT NULL,
    completed_on timestamp with time zone,
    keep_until timestamp with time zone CONSTRAINT job_keep_until_not_null NOT NULL,
    output jsonb,
    dead_letter text,
    policy text,
    archived_on timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE pgboss.job (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    data jsonb,
    state pgboss.job_state DEFAULT 'created'::pgboss.job_state NOT NULL,
    retry_limit integer DEFAULT 2 NOT NULL,
    retry_count integer DEFAULT 0 NOT NULL,
    retry_delay integer DEFAULT 0 NOT NULL,
    retry_backoff boolean DEFAULT false NOT NULL,
    start_after timestamp with time zone DEFAULT now() NOT NULL,
    started_on timestamp with time zone,
    singleton_key text,
    singleton_on timestamp without time zone,
    expire_in interval DEFAULT '00:15:00'::interval NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    completed_on timestamp with time zone,
    keep_until timestamp with time zone DEFAULT (now() + '14 days'::interval) NOT NULL,
    output jsonb,
    dead_letter text,
    policy text
)
PARTITION BY LIST (name);
CREATE TABLE pgboss.je0d97e09622bfff2381b0bd97bd22f5aeeb2ddd4ec5c7657dd47e1a1 (
    id uuid DEFAULT gen_random_uuid() CONSTRAINT job_id_not_null NOT NULL,
    name text CONSTRAINT job_name_not_null NOT NULL,
    priority integer DEFAULT 0 CONSTRAINT job_priority_not_null NOT NULL,
    data jsonb,
    state pgboss.job_state DEFAULT 'created'::pgboss.job_state CONSTRAINT job_state_not_null NOT NULL,
    retry_limit integer DEFAULT 2 CONSTRAINT job_retry_limit_not_null NOT NULL,
    retry_count integer DEFAULT 0 CONSTRAINT job_retry_count_not_null NOT NULL,
    retry_delay integer DEFAULT 0 CONSTRAINT job_retry_delay_not_null NOT NULL,
    retry_backoff boolean DEFAULT false CONSTRAINT job_retry_backoff_not_null NOT NULL,
    start_after timestamp with time zone DEFAULT now() CONSTRAINT job_start_after_not_null NOT NULL,
    started_on timestamp with time zone,
    singleton_key text,
    singleton_on timestamp without time zone,
    expire_in interval DEFAULT '00:15:00'::interval CONSTRAINT job_expire_in_not_null NOT NULL,
    created_on timestamp with time zone DEFAULT now() CONSTRAINT job_created_on_not_null NOT NULL,
    completed_on timestamp with time zone,
    keep_until timestamp with time zone DEFAULT (now() + '14 days'::interval) CONSTRAINT job_keep_until_not_null NOT NULL,
    output jsonb,
    dead_letter text,
    policy text,
    CONSTRAINT cjc CHECK ((name = 'latchkey'::text))
);
CREATE TABLE pgboss.queue (
    name text NOT NULL,
    policy text,
    retry_limit integer,
    retry_delay integer,
    retry_backoff boolean,
    expire_seconds integer,
    retention_minutes integer,
    dead_letter text,
    partition_name text,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE pgboss.schedule (
    name text NOT NULL,
    cron text NOT NULL,
    timezone text,
    data jsonb,
    options jsonb,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE pgboss.subscription (
    event text NOT NULL,
    name text NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE pgboss.version (
    version integer NOT NULL,
    maintained_on timestamp with time zone,
    cron_on timestamp with time zone,
    monitored_on timestamp with time zone
);
CREATE TABLE public.applied_projects (
    repository text NOT NULL,
    project text NOT NULL,
    commit_sha text NOT NULL,
    settings text NOT NULL
);
CREATE TABLE public.declarations (
    repository text NOT NULL,
    commit_sha text NOT NULL,
    slots text NOT NULL
);
CREATE TABLE public.deliveries (
    id text NOT NULL,
    received_at bigint NOT NULL
);
CREATE TABLE public.example_requests (
    id text NOT NULL,
    repository bigint NOT NULL,
    number integer NOT NULL,
    comment bigint NOT NULL,
    cancelled integer NOT NULL,
    progress text,
    updated_at bigint NOT NULL
);
CREATE TABLE public.example_runs (
    id text NOT NULL,
    record text NOT NULL
);
CREATE TABLE public.github_acceptances (
    repository bigint NOT NULL,
    number integer NOT NULL,
    finding text NOT NULL,
    login text NOT NULL,
    reason text NOT NULL,
    accepted_at bigint NOT NULL
);
CREATE TABLE public.github_bases (
    id bigint NOT NULL,
    repository bigint NOT NULL,
    branch text NOT NULL,
    project text NOT NULL,
    commit_sha text NOT NULL
);
CREATE SEQUENCE public.github_bases_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.github_bases_id_seq OWNED BY public.github_bases.id;
CREATE TABLE public.github_merges (
    repository bigint NOT NULL,
    number integer NOT NULL,
    branch text NOT NULL,
    state text NOT NULL,
    request bigint NOT NULL,
    record text NOT NULL
);
CREATE TABLE public.github_pulls (
    repository bigint NOT NULL,
    number integer NOT NULL,
    branch text NOT NULL,
    state text NOT NULL,
    record text NOT NULL,
    updated_at bigint NOT NULL
);
CREATE TABLE public.jobs (
    id bigint NOT NULL,
    kind text NOT NULL,
    payload text NOT NULL,
    lane text,
    dedupe text,
    state text NOT NULL,
    attempts integer NOT NULL,
    max_attempts integer NOT NULL,
    due_at bigint NOT NULL,
    holder text
);
CREATE SEQUENCE public.jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.jobs_id_seq OWNED BY public.jobs.id;
CREATE TABLE public.journal (
    id bigint NOT NULL,
    run text NOT NULL,
    repository text NOT NULL,
    commit_sha text NOT NULL,
    pull_request integer,
    actor text NOT NULL,
    project text NOT NULL,
    operation text NOT NULL,
    action text NOT NULL,
    slot text NOT NULL,
    summary text NOT NULL,
    value_before text,
    value_after text,
    state text NOT NULL,
    updated_at bigint NOT NULL
);
CREATE SEQUENCE public.journal_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.journal_id_seq OWNED BY public.journal.id;
CREATE TABLE public.leases (
    identity text NOT NULL,
    holder text NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.migrations (
    name text NOT NULL,
    applied_at bigint NOT NULL
);
CREATE TABLE public.schedules (
    name text NOT NULL,
    fired_at bigint NOT NULL
);
ALTER TABLE ONLY pgboss.job ATTACH PARTITION pgboss.je0d97e09622bfff2381b0bd97bd22f5aeeb2ddd4ec5c7657dd47e1a1 FOR VALUES IN ('latchkey');
ALTER TABLE ONLY public.github_bases ALTER COLUMN id SET DEFAULT nextval('public.github_bases_id_seq'::regclass);
ALTER TABLE ONLY public.jobs ALTER COLUMN id SET DEFAULT nextval('public.jobs_id_seq'::regclass);
ALTER TABLE ONLY public.journal ALTER COLUMN id SET DEFAULT nextval('public.journal_id_seq'::regclass);
INSERT INTO pgboss.queue VALUES ('latchkey', 'short', 0, NULL, NULL, NULL, NULL, NULL, 'je0d97e09622bfff2381b0bd97bd22f5aeeb2ddd4ec5c7657dd47e1a1', '2026-12-31 21:40:32.677442+00', '2026-12-31 21:40:32.677442+00');
INSERT INTO pgboss.version VALUES (24, NULL, NULL, NULL);
INSERT INTO public.applied_projects VALUES ('3000000019@main', 'terraform:iam', 'dd0a1f84921479ec752f82d3c74d4684eaab1efe', 'ed742208962e2655');
INSERT INTO public.applied_projects VALUES ('3000000019@main', 'manifests:.', 'dd0a1f84921479ec752f82d3c74d4684eaab1efe', 'ed742208962e2655');
INSERT INTO public.deliveries VALUES ('330aabeb-3c5a-4566-b009-d1203b1cfc7d', 1798753232770);
INSERT INTO public.deliveries VALUES ('a9d6b45a-fe66-4fb9-9f5f-bd37113f3e17', 1798753234810);
INSERT INTO public.deliveries VALUES ('616c7e03-d75c-476f-badf-312e6b813eed', 1798753235354);
INSERT INTO public.deliveries VALUES ('042f6e9a-eb3a-4ebc-bfca-19291ecc3747', 1798753235376);
INSERT INTO public.deliveries VALUES ('5d6a4a89-00a8-4a69-bffc-5d80eabf94bb', 1798753236385);
INSERT INTO public.deliveries VALUES ('d6fd1c11-5215-44e7-a54e-d3e7e9f52584', 1798753236798);
INSERT INTO public.deliveries VALUES ('13f2acbf-e0f7-4517-ac55-a4061256b92a', 1798753237344);
INSERT INTO public.deliveries VALUES ('f19613c7-ac98-43b4-9ddc-9c917b2d17fe', 1798753237775);
INSERT INTO public.deliveries VALUES ('b642f925-61ec-43a1-acdb-18d0ae4f2ef1', 1798753238102);
INSERT INTO public.deliveries VALUES ('d114e015-232c-41f7-8cc9-6865b683631c', 1798753238128);
INSERT INTO public.github_acceptances VALUES (3000000019, 2, '62617fab', 'reviewer', 'it''s been made by hand', 1798753236911);
INSERT INTO public.github_merges VALUES (3000000019, 1, 'main', 'done', 3000000023, '{"number":1,"branch":"main","before":"85dd1e89ffe5fda998ff040aa56b4c191fbccb2b","sha":"dd0a1f84921479ec752f82d3c74d4684eaab1efe","projects":[{"id":"terraform:iam","mode":"manage"},{"id":"manifests:.","mode":"manage"}],"state":"done","request":3000000023}');
INSERT INTO public.github_pulls VALUES (3000000019, 1, 'main', 'merged', '{"number":1,"branch":"main","state":"merged","handled":[3000000023],"posted":{"postedAt":1798753234000,"afterComment":0,"changed":false,"sha":"204e314653ec2da9d9a44255f92c4dd501cdfd3f","digest":"890880dd95dd","hash":"1dc85be57e29193a","shown":{"operations":["60bab8e1a297ccc9","7e6d56b0cba4a1c8","3cfa0e6a053dd57c"],"leftovers":[],"identities":["de0e1e69e9f47ca813605ef34e4dc598","b134f3df7510301698152c5da5e7b2ef"],"addsGrants":true},"refusals":[],"findings":[]},"head":{"sha":"204e314653ec2da9d9a44255f92c4dd501cdfd3f","fork":false},"touches":["b134f3df7510","de0e1e69e9f4"],"check":{"sha":"204e314653ec2da9d9a44255f92c4dd501cdfd3f","hash":"0a0bfcfae7805d76"},"arm":{"login":"reviewer","comment":3000000023,"sha":"204e314653ec2da9d9a44255f92c4dd501cdfd3f","afterMerge":false,"shown":{"operations":["60bab8e1a297ccc9","7e6d56b0cba4a1c8","3cfa0e6a053dd57c"],"leftovers":[],"identities":["de0e1e69e9f47ca813605ef34e4dc598","b134f3df7510301698152c5da5e7b2ef"],"addsGrants":true}},"cancelled":false}', 1798753235761);
INSERT INTO public.github_pulls VALUES (3000000019, 2, 'main', 'open', '{"number":2,"branch":"main","state":"open","handled":[3000000028,3000000031],"posted":{"postedAt":1798753236000,"afterComment":0,"changed":false,"sha":"3a1ba8196a0d02a8dff7f291ce0fb7ecdc7432e0","digest":"8f02309ebc39","hash":"2aa2201205c578bb","shown":{"operations":["4ccea8f332a2aa42","8aed49a7d5cf90c4","85c90c1d1290db51"],"leftovers":[],"identities":["75a7529db7e65fdc5031e54d6c94980e","b134f3df7510301698152c5da5e7b2ef"],"addsGrants":true},"refusals":[],"findings":[{"id":"62617fab","family":"collateral"}]},"head":{"sha":"3a1ba8196a0d02a8dff7f291ce0fb7ecdc7432e0","fork":false},"touches":["b134f3df7510","75a7529db7e6"],"check":{"sha":"3a1ba8196a0d02a8dff7f291ce0fb7ecdc7432e0","hash":"fbb51dc79de2d16d"},"arm":{"login":"reviewer","comment":3000000031,"sha":"3a1ba8196a0d02a8dff7f291ce0fb7ecdc7432e0","afterMerge":false,"shown":{"operations":["4ccea8f332a2aa42","8aed49a7d5cf90c4","85c90c1d1290db51"],"leftovers":[],"identities":["75a7529db7e65fdc5031e54d6c94980e","b134f3df7510301698152c5da5e7b2ef"],"addsGrants":true}},"cancelled":false}', 1798753237731);
INSERT INTO public.github_pulls VALUES (3000000019, 3, 'main', 'open', '{"number":3,"branch":"main","state":"open","handled":[],"posted":{"postedAt":1798753238000,"afterComment":0,"changed":false,"sha":"a9df090aac4bea97cd16bb23112766e782264c55","digest":"c8916fbc70de","hash":"5266baaf2256e3e1","shown":{"operations":["1b69b103f428c4ff"],"leftovers":[],"identities":["de0e1e69e9f47ca813605ef34e4dc598"],"addsGrants":true},"refusals":[],"findings":[]},"head":{"sha":"a9df090aac4bea97cd16bb23112766e782264c55","fork":false},"touches":["de0e1e69e9f4"],"check":{"sha":"a9df090aac4bea97cd16bb23112766e782264c55","hash":"ad95c8274b62c6c4"}}', 1798753238077);
INSERT INTO public.jobs VALUES (11, 'command', 'null', 'pull:3000000019#2', NULL, 'done', 1, 12, 1798753236935, NULL);
INSERT INTO public.jobs VALUES (3, 'prune', 'null', NULL, 'prune', 'done', 1, 12, 1798753232993, NULL);
INSERT INTO public.jobs VALUES (1, 'recover', 'null', 'recover', 'recover', 'done', 1, 12, 1798753233329, NULL);
INSERT INTO public.jobs VALUES (2, 'pull', 'null', 'pull:3000000019#1', 'pull:3000000019#1:', 'done', 1, 12, 1798753234786, NULL);
INSERT INTO public.jobs VALUES (4, 'command', 'null', 'pull:3000000019#1', NULL, 'done', 1, 12, 1798753234972, NULL);
INSERT INTO public.jobs VALUES (5, 'pull', 'null', 'pull:3000000019#1', 'pull:3000000019#1:', 'done', 1, 12, 1798753235340, NULL);
INSERT INTO public.jobs VALUES (6, 'push', 'null', 'branch:3000000019@main', NULL, 'done', 1, 12, 1798753235561, NULL);
INSERT INTO public.jobs VALUES (7, 'pull', 'null', 'pull:3000000019#1', 'pull:3000000019#1:', 'done', 1, 12, 1798753235630, NULL);
INSERT INTO public.jobs VALUES (8, 'pull', 'null', 'pull:3000000019#1', 'pull:3000000019#1:', 'done', 1, 12, 1798753235771, NULL);
INSERT INTO public.jobs VALUES (9, 'apply', 'null', 'branch:3000000019@main', 'branch:3000000019@main', 'done', 1, 12, 1798753236365, NULL);
INSERT INTO public.jobs VALUES (10, 'pull', 'null', 'pull:3000000019#2', 'pull:3000000019#2:', 'done', 1, 12, 1798753236761, NULL);
INSERT INTO public.jobs VALUES (12, 'pull', 'null', 'pull:3000000019#2', 'pull:3000000019#2:', 'done', 1, 12, 1798753237326, NULL);
INSERT INTO public.jobs VALUES (13, 'command', 'null', 'pull:3000000019#2', NULL, 'done', 1, 12, 1798753237477, NULL);
INSERT INTO public.jobs VALUES (14, 'pull', 'null', 'pull:3000000019#2', 'pull:3000000019#2:', 'done', 1, 12, 1798753237744, NULL);
INSERT INTO public.jobs VALUES (15, 'pull', 'null', 'pull:3000000019#3', 'pull:3000000019#3:', 'done', 1, 12, 1798753238080, NULL);
INSERT INTO public.jobs VALUES (17, 'pull', '{"ref":{"id":3000000019,"installation":77,"name":"acme/infra"},"number":4,"delivery":"d114e015-232c-41f7-8cc9-6865b683631c"}', 'pull:3000000019#4', 'pull:3000000019#4:', 'waiting', 0, 12, 1798753238135, NULL);
INSERT INTO public.jobs VALUES (16, 'command', '{"ref":{"id":3000000019,"installation":77,"name":"acme/infra"},"number":3,"comment":{"id":3000000036,"body":"/apply c8916fbc70de","user":{"login":"reviewer","type":"User"},"html_url":"https://github.example/acme/infra/pull/3#issuecomment-3000000036","created_at":"2026-12-31T21:40:38Z","updated_at":"2026-12-31T21:40:38Z"},"delivery":"b642f925-61ec-43a1-acdb-18d0ae4f2ef1"}', 'pull:3000000019#3', NULL, 'waiting', 1, 12, 1798753241230, NULL);
INSERT INTO public.journal VALUES (1, '3000000019#1', 'acme/infra', 'dd0a1f84921479ec752f82d3c74d4684eaab1efe', 1, 'reviewer', 'manifests:.', '60bab8e1a297ccc9', 'put', '{"kind":"attachment","place":"123456789012","on":"role/reports","item":["arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"]}', 'Attach `AmazonS3ReadOnlyAccess` to role `reports`', NULL, NULL, 'confirmed', 1798753236172);
INSERT INTO public.journal VALUES (2, '3000000019#1', 'acme/infra', 'dd0a1f84921479ec752f82d3c74d4684eaab1efe', 1, 'reviewer', 'terraform:iam', '7e6d56b0cba4a1c8', 'put', '{"kind":"inline-policy","place":"123456789012","on":"role/etl","item":["ledger"]}', 'Update inline policy `ledger` of role `etl`', '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"arn:aws:s3:::ledger/*"}]}', '{"Statement":[{"Action":"s3:PutObject","Effect":"Allow","Resource":"arn:aws:s3:::ledger/*"}],"Version":"2012-10-17"}', 'confirmed', 1798753236210);
INSERT INTO public.journal VALUES (3, '3000000019#1', 'acme/infra', 'dd0a1f84921479ec752f82d3c74d4684eaab1efe', 1, 'reviewer', 'manifests:.', '3cfa0e6a053dd57c', 'remove', '{"kind":"attachment","place":"123456789012","on":"role/reports","item":["arn:aws:iam::aws:policy/AmazonS3FullAccess"]}', 'Detach `AmazonS3FullAccess` from role `reports`', NULL, NULL, 'confirmed', 1798753236269);
INSERT INTO public.migrations VALUES ('queue-1', 1798753230876);
INSERT INTO public.migrations VALUES ('applying-1', 1798753230895);
INSERT INTO public.migrations VALUES ('github-1', 1798753230915);
INSERT INTO public.migrations VALUES ('examples-1', 1798753230923);
INSERT INTO public.schedules VALUES ('recover', 1798753232739);
INSERT INTO public.schedules VALUES ('prune', 1798753232805);
SELECT pg_catalog.setval('public.github_bases_id_seq', 6, true);
SELECT pg_catalog.setval('public.jobs_id_seq', 17, true);
SELECT pg_catalog.setval('public.journal_id_seq', 3, true);
ALTER TABLE ONLY pgboss.archive
    ADD CONSTRAINT archive_pkey PRIMARY KEY (name, id);
ALTER TABLE ONLY pgboss.job
    ADD CONSTRAINT job_pkey PRIMARY KEY (name, id);
ALTER TABLE ONLY pgboss.je0d97e09622bfff2381b0bd97bd22f5aeeb2ddd4ec5c7657dd47e1a1
    ADD CONSTRAINT je0d97e09622bfff2381b0bd97bd22f5aeeb2ddd4ec5c7657dd47e1a1_pkey PRIMARY KEY (name, id);
ALTER TABLE ONLY pgboss.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (name);
ALTER TABLE ONLY pgboss.schedule
    ADD CONSTRAINT schedule_pkey PRIMARY KEY (name);
ALTER TABLE ONLY pgboss.subscription
    ADD CONSTRAINT subscription_pkey PRIMARY KEY (event, name);
ALTER TABLE ONLY pgboss.version
    ADD CONSTRAINT version_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.applied_projects
    ADD CONSTRAINT applied_projects_key PRIMARY KEY (repository, project);
ALTER TABLE ONLY public.declarations
    ADD CONSTRAINT declarations_pkey PRIMARY KEY (repository);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.example_requests
    ADD CONSTRAINT example_requests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.example_runs
    ADD CONSTRAINT example_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.github_acceptances
    ADD CONSTRAINT github_acceptances_key UNIQUE (repository, number, finding);
ALTER TABLE ONLY public.github_bases
    ADD CONSTRAINT github_bases_key UNIQUE (repository, branch, project, commit_sha);
ALTER TABLE ONLY public.github_bases
    ADD CONSTRAINT github_bases_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.github_merges
    ADD CONSTRAINT github_merges_key PRIMARY KEY (repository, number);
ALTER TABLE ONLY public.github_pulls
    ADD CONSTRAINT github_pulls_key PRIMARY KEY (repository, number);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.journal
    ADD CONSTRAINT journal_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (identity);
ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (name);
CREATE INDEX archive_i1 ON pgboss.archive USING btree (archived_on);
CREATE UNIQUE INDEX je0d97e09622bfff2381b0bd97bd22f5aeeb2ddd4ec5c7657dd47e1a1_i1 ON pgboss.je0d97e09622bfff2381b0bd97bd22f5aeeb2ddd4ec5c7657dd47e1a1 USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state = 'created'::pgboss.job_state) AND (policy = 'short'::text));
CREATE UNIQUE INDEX je0d97e09622bfff2381b0bd97bd22f5aeeb2ddd4ec5c7657dd47e1a1_i2 ON pgboss.je0d97e09622bfff2381b0bd97bd22f5aeeb2ddd4ec5c7657dd47e1a1 USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state = 'active'::pgboss.job_state) AND (policy = 'singleton'::text));
CREATE UNIQUE INDEX je0d97e09622bfff2381b0bd97bd22f5aeeb2ddd4ec5c7657dd47e1a1_i3 ON pgboss.je0d97e09622bfff2381b0bd97bd22f5aeeb2ddd4ec5c7657dd47e1a1 USING btree (name, state, COALESCE(singleton_key, ''::text)) WHERE ((state <= 'active'::pgboss.job_state) AND (policy = 'stately'::text));
CREATE UNIQUE INDEX je0d97e09622bfff2381b0bd97bd22f5aeeb2ddd4ec5c7657dd47e1a1_i4 ON pgboss.je0d97e09622bfff2381b0bd97bd22f5aeeb2ddd4ec5c7657dd47e1a1 USING btree (name, singleton_on, COALESCE(singleton_key, ''::text)) WHERE ((state <> 'cancelled'::pgboss.job_state) AND (singleton_on IS NOT NULL));
CREATE INDEX je0d97e09622bfff2381b0bd97bd22f5aeeb2ddd4ec5c7657dd47e1a1_i5 ON pgboss.je0d97e09622bfff2381b0bd97bd22f5aeeb2ddd4ec5c7657dd47e1a1 USING btree (name, start_after) INCLUDE (priority, created_on, id) WHERE (state < 'active'::pgboss.job_state);
CREATE INDEX jobs_by_dedupe ON public.jobs USING btree (dedupe, state);
CREATE INDEX jobs_by_state ON public.jobs USING btree (state, lane, id);
CREATE INDEX journal_by_run ON public.journal USING btree (run);
ALTER INDEX pgboss.job_pkey ATTACH PARTITION pgboss.je0d97e09622bfff2381b0bd97bd22f5aeeb2ddd4ec5c7657dd47e1a1_pkey;
ALTER TABLE ONLY pgboss.je0d97e09622bfff2381b0bd97bd22f5aeeb2ddd4ec5c7657dd47e1a1
    ADD CONSTRAINT dlq_fkey FOREIGN KEY (dead_letter) REFERENCES pgboss.queue(name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY pgboss.je0d97e09622bfff2381b0bd97bd22f5aeeb2ddd4ec5c7657dd47e1a1
    ADD CONSTRAINT q_fkey FOREIGN KEY (name) REFERENCES pgboss.queue(name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY pgboss.queue
    ADD CONSTRAINT queue_dead_letter_fkey FOREIGN KEY (dead_letter) REFERENCES pgboss.queue(name);
ALTER TABLE ONLY pgboss.schedule
    ADD CONSTRAINT schedule_name_fkey FOREIGN KEY (name) REFERENCES pgboss.queue(name) ON DELETE CASCADE;
ALTER TABLE ONLY pgboss.subscription
    ADD CONSTRAINT subscription_name_fkey FOREIGN KEY (name) REFERENCES pgboss.queue(name) ON DELETE CASCADE;
