-- Casts of ulid, ksuid and flake.
SET TimeZone = 'UTC';
SET DateStyle = 'ISO';
\pset null NULL

\set ulid 'ulid ''01ARZ3NDEKTSV4RRFFQ69G5FAV'''
\set ksuid 'ksuid ''0ujtsYcgvSTl8PAuAdqWYSMnLOv'''
\set flake 'flake ''8HFaR8qWtRlGDHnO57'''

SELECT :ulid::uuid AS uuid, :ulid::uuid::ulid AS back;
SELECT :flake::uuid AS uuid, :flake::uuid::flake AS back;

-- A ksuid loses its last four bytes
SELECT :ksuid::uuid AS uuid, :ksuid::uuid::ksuid::bytea AS back;

SELECT :ulid::bytea AS bytea, :ulid::bytea::ulid AS back;
SELECT :ksuid::bytea AS bytea, :ksuid::bytea::ksuid AS back;
SELECT :flake::bytea AS bytea, :flake::bytea::flake AS back;
CALL fails($$ bytea '\x01563e3ab5d3d6764c61efb99302bd'::ulid $$);
CALL fails($$ bytea '\x01563e3ab5d3d6764c61efb99302bd5b'::ksuid $$);
CALL fails($$ bytea '\x01563e3ab5d3d6764c61efb99302bd5b00'::flake $$);
CALL fails($$ bytea ''::ulid $$);

SELECT :ulid::timestamptz AS ulid, :ksuid::timestamptz AS ksuid, :flake::timestamptz AS flake;

-- Assignment needs no cast from strings, nor between ulid and uuid
CREATE TEMP TABLE assigned (ulid ulid, ksuid ksuid, flake flake, uuid uuid);
INSERT INTO assigned VALUES (:ulid::text, :ksuid::text, :flake::text, :ulid);
INSERT INTO assigned VALUES (:ulid::varchar, :ksuid::varchar, :flake::varchar, NULL);
INSERT INTO assigned (ulid) VALUES (:ulid::uuid);
SELECT * FROM assigned;

-- A padded or a compressed string is read like any other
SELECT :ulid::char(30)::ulid AS padded;
CREATE TEMP TABLE compressed AS SELECT repeat(' ', 100000) || :ulid::text AS text;
SELECT text::ulid, pg_column_size(text) < 10000 AS compressed FROM compressed;

-- The rest must be asked for, or does not exist
\set VERBOSITY sqlstate
INSERT INTO assigned (uuid) VALUES (:ksuid);
INSERT INTO assigned (uuid) VALUES (:flake);
INSERT INTO assigned (ksuid) VALUES (:ulid::uuid);
INSERT INTO assigned (flake) VALUES (:ulid);
INSERT INTO assigned (ulid) VALUES (:ulid::bytea);
SELECT now()::ulid;
SELECT now()::ksuid;
SELECT now()::flake;
SELECT :ulid > now();
SELECT :ulid::uuid > now();
SELECT :ulid = :flake;
SELECT :ksuid = :ksuid::uuid;
SELECT :ulid LIKE '01%';
