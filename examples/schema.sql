-- The tables that the examples use.
CREATE EXTENSION IF NOT EXISTS ksid;

CREATE TABLE events (id ulid PRIMARY KEY DEFAULT ulid_generate(), body text NOT NULL);
CREATE TABLE orders (id ksuid PRIMARY KEY DEFAULT ksuid_generate(), body text NOT NULL);
CREATE TABLE messages (id bigint PRIMARY KEY DEFAULT snowflake_generate(node => 1), body text NOT NULL);
CREATE TABLE accounts (id uuid PRIMARY KEY DEFAULT uuidv7_generate(), name text NOT NULL);

-- Enough history that reading the whole table is the wrong plan.
INSERT INTO events
SELECT ulid_generate_at(now() - n * interval '1 hour'), 'old' FROM generate_series(24, 10000) AS n;
ANALYZE events;
