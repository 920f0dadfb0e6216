-- The tables that the examples use.
CREATE EXTENSION IF NOT EXISTS ksid;

CREATE TABLE events (id ulid PRIMARY KEY DEFAULT ulid_generate(), body text NOT NULL);
CREATE TABLE orders (id ksuid PRIMARY KEY DEFAULT ksuid_generate(), body text NOT NULL);
CREATE TABLE messages (id bigint PRIMARY KEY DEFAULT snowflake_generate(node => 1), body text NOT NULL);

-- This one keeps the name created_at, which needs no index of its own.
CREATE TABLE posts (
	id ulid PRIMARY KEY DEFAULT ulid_generate(),
	created_at timestamptz GENERATED ALWAYS AS (ulid_timestamp(id)) STORED,
	body text NOT NULL
);

-- Enough history that reading a whole table is the wrong plan.
CREATE TEMP TABLE history AS
SELECT now() - n * interval '1 hour' AS created_at FROM generate_series(24, 10000) AS n;

INSERT INTO events SELECT ulid_generate_at(created_at), 'old' FROM history;
INSERT INTO orders SELECT ksuid_generate_at(created_at), 'old' FROM history;
INSERT INTO messages SELECT snowflake_from_parts(created_at, 1, 0), 'old' FROM history;
INSERT INTO posts (id, body) SELECT id, body FROM events;
ANALYZE events, orders, messages, posts;
