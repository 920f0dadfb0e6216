\echo '== A ULID primary key'
CREATE EXTENSION ksid;
CREATE TABLE events (id ulid PRIMARY KEY DEFAULT ulid_generate(), body text);
INSERT INTO events (body) VALUES ('first'), ('second'), ('third');
SELECT id, id::uuid AS as_uuid, ulid_timestamp(id), body FROM events ORDER BY id;

\echo '== From uuid to ulid and back'
SELECT u::ulid, u::ulid::uuid AS back FROM CAST('01563e3a-b5d3-d676-4c61-efb99302bd5b' AS uuid) u;

\echo '== The time inside the ID uses the primary key: no created_at column is needed'
INSERT INTO events
SELECT ulid_generate_at(now() - n * interval '1 minute'), 'backfilled' FROM generate_series(1, 50000) n;
ANALYZE events;
SELECT count(body) FROM events WHERE ulid_timestamp(id) >= now() - interval '1 hour';
EXPLAIN (COSTS OFF)
SELECT count(body) FROM events WHERE ulid_timestamp(id) >= now() - interval '1 hour';

SELECT current_setting('ssl_library') <> '' AS has_openssl \gset
\if :has_openssl
\echo '== Public IDs hide the time and the order. There is no second column'
SELECT ksid_create_public_id_key();
SELECT id, ksid_public_id('event', id), body FROM events WHERE body <> 'backfilled' ORDER BY id;

\echo '== They are found through the primary key, and junk finds nothing'
SELECT ksid_public_id('event', id) AS link FROM events WHERE body = 'second' \gset
SELECT body FROM events WHERE ksid_public_id('event', id) IN (:'link', 'favicon.ico');
EXPLAIN (COSTS OFF) SELECT body FROM events WHERE ksid_public_id('event', id) = :'link';
\else
\echo '== Public IDs are left out: this server was built without OpenSSL'
\endif

\echo '== Polling by ID. A slow transaction takes the first ID, and a quick one commits before it'
CREATE TABLE jobs (id ulid PRIMARY KEY DEFAULT ulid_generate(), body text);
BEGIN;
INSERT INTO jobs (body) VALUES ('slow');
PREPARE TRANSACTION 'slow';  -- It stays open, as another session's would.
INSERT INTO jobs (body) VALUES ('quick');

\echo '== A plain reader moves on to "quick". One that stays below the horizon waits'
SELECT max(id) AS plain FROM jobs \gset
SELECT coalesce(max(id), ulid_min('-infinity')) AS careful FROM jobs WHERE id < ulid_horizon() \gset
COMMIT PREPARED 'slow';

\echo '== The miss: the plain reader never gets "slow"'
SELECT body FROM jobs WHERE id > :'plain' ORDER BY id;

\echo '== The cure: the other gets both, in order'
SELECT body FROM jobs WHERE id > :'careful' AND id < ulid_horizon() ORDER BY id;

\echo '== A feed of updates too: a trigger gives each changed row a new ID in a second column'
CREATE TABLE tasks (id int PRIMARY KEY, state text, changed ulid UNIQUE);
CREATE TRIGGER stamp BEFORE INSERT OR UPDATE ON tasks FOR EACH ROW EXECUTE FUNCTION ksid_stamp(changed);
INSERT INTO tasks VALUES (1, 'open'), (2, 'open');
SELECT max(changed) AS seen FROM tasks WHERE changed < ulid_horizon() \gset
UPDATE tasks SET state = 'done' WHERE id = 1;
SELECT id, state FROM tasks WHERE changed > :'seen' AND changed < ulid_horizon() ORDER BY changed;

\echo '== All eight formats'
SELECT 'ulid' AS format, id::text, ulid_timestamp(id) AS created_at FROM ulid_generate() id
UNION ALL SELECT 'ksuid', id::text, ksuid_timestamp(id) FROM ksuid_generate() id
UNION ALL SELECT 'uuidv6', id::text, uuidv6_timestamp(id) FROM uuidv6_generate() id
UNION ALL SELECT 'uuidv7', id::text, uuidv7_timestamp(id) FROM uuidv7_generate() id
UNION ALL SELECT 'uuidv8', id::text, uuidv8_timestamp(id) FROM uuidv8_generate() id
UNION ALL SELECT 'snowflake', id::text, snowflake_timestamp(id) FROM snowflake_generate() id
UNION ALL SELECT 'simpleflake', id::text, simpleflake_timestamp(id) FROM simpleflake_generate() id
UNION ALL SELECT 'flake', id::text, flake_timestamp(id) FROM flake_generate() id;
