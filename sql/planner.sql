-- The time rewrite works on this server.  The long tests are in test/server.
SET TimeZone = 'UTC';
SET DateStyle = 'ISO';
SET enable_seqscan = off;
SET enable_bitmapscan = off;

CREATE DOMAIN event_id AS ulid;
CREATE TABLE planned (id event_id PRIMARY KEY, n int);
INSERT INTO planned SELECT ulid_min('2024-01-01'::timestamptz + n * interval '1 hour'), n
FROM generate_series(0, 999) n;
ANALYZE planned;

EXPLAIN (COSTS OFF) SELECT n FROM planned WHERE id::timestamptz >= '2024-02-11 14:00';
SELECT n FROM planned WHERE id::timestamptz >= '2024-02-11 14:00';

EXPLAIN (COSTS OFF) SELECT n FROM planned ORDER BY ulid_timestamp(id) DESC LIMIT 2;
SELECT n FROM planned ORDER BY ulid_timestamp(id) DESC LIMIT 2;

EXPLAIN (COSTS OFF) SELECT sum(n) FROM planned WHERE ulid_timestamp(id)::date < '2024-01-02';
SELECT sum(n) FROM planned WHERE ulid_timestamp(id)::date < '2024-01-02';

DROP TABLE planned;
DROP DOMAIN event_id;
