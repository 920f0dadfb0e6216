-- The functions of Flake.
SET TimeZone = 'UTC';
SET DateStyle = 'ISO';
\pset null NULL

-- The example of Boundary's README
SELECT * FROM flake_parts('8HFaR8qWtRlGDHnO57');
SELECT flake_timestamp('8HFaR8qWtRlGDHnO57');
SELECT flake_from_parts('2012-01-12 22:56:53.776999', '10:9a:dd:5e:0e:8f', 5);

SELECT time, flake_min(time)::bytea, flake_max(time)::bytea
FROM unnest('{-infinity, 1969-12-31 23:59:59.999999, 1970-01-01, 2012-01-12 22:56:53.776999,
	294276-12-31 23:59:59.999999, infinity}'::timestamptz[]) time;

-- The time field outruns timestamptz
SELECT flake_timestamp(id), parts.*
FROM unnest(ARRAY[flake_max('294276-12-31 23:59:59.999'),
	bytea '\x0020c577e6a390000200000000010002'::flake, flake_max('infinity')]) id,
	flake_parts(id) parts;

CALL fails($$ flake_from_parts('1969-12-31 23:59:59.999999', '10:9a:dd:5e:0e:8f', 0) $$);
CALL fails($$ flake_from_parts('infinity', '10:9a:dd:5e:0e:8f', 0) $$);
CALL fails($$ flake_from_parts('2020-01-01', '10:9a:dd:5e:0e:8f', 65536) $$);
CALL fails($$ flake_from_parts('2020-01-01', '10:9a:dd:5e:0e:8f', -1) $$);

SET ksid.flake_worker_id = '02-00-00-AB-CD-EF';
SELECT worker FROM flake_parts(flake_generate());
SELECT flake_worker_id FROM ksid_status();
SELECT rises('flake', 'flake_generate()');
CALL fails($$ set_config('ksid.flake_worker_id', '02:00:00:ab:cd', false) $$);
