-- A schema with one of everything that a conversion carries over.  Its variables are the key's
-- definition, the type that refers to it, an old row's key, and the number of users.
CREATE SCHEMA "Shop's $ksid$";
SET search_path = "Shop's $ksid$", public;

CREATE TABLE "Users %s" (
	"Key ""1""" :key,
	n bigint NOT NULL CONSTRAINT "n is unique" UNIQUE,
	tenant integer NOT NULL DEFAULT 1,
	made timestamptz NOT NULL DEFAULT now(),
	touched integer NOT NULL DEFAULT 0,
	version integer NOT NULL DEFAULT 0,
	boss :reference,
	favourite :reference
);
INSERT INTO "Users %s" ("Key ""1""", n, made) OVERRIDING SYSTEM VALUE
SELECT :value, n, made
FROM generate_series(0, :users - 1) n, LATERAL (SELECT timestamptz '2024-01-01' + (n # 21) / 7 * interval '300 us') AS t (made);
ALTER TABLE "Users %s"
	ADD CONSTRAINT "The key" PRIMARY KEY ("Key ""1""") WITH (fillfactor = 95),
	ADD CONSTRAINT by_tenant UNIQUE (tenant, "Key ""1"""),
	ADD CONSTRAINT not_own_boss CHECK (boss <> "Key ""1"""),
	ALTER "Key ""1""" SET STATISTICS 50, ALTER boss SET (n_distinct = 10);
ALTER TABLE "Users %s" REPLICA IDENTITY USING INDEX by_tenant, CLUSTER ON "The key";
UPDATE "Users %s" u SET boss = b."Key ""1""" FROM "Users %s" b WHERE u.n % 16 = 4 AND b.n = u.n - 4;
CREATE INDEX bosses ON "Users %s" (boss, lower(n::text) DESC) INCLUDE (tenant) WHERE boss IS NOT NULL AND tenant > -1;

-- A chain, a cycle, and a composite key.
CREATE TABLE profiles ("user" :reference PRIMARY KEY, user_n bigint NOT NULL);
CREATE TABLE avatars (profile :reference NOT NULL, user_n bigint NOT NULL);
CREATE TABLE seats (tenant integer, "select" :reference, user_n bigint NOT NULL);
INSERT INTO profiles SELECT "Key ""1""", n FROM "Users %s" WHERE n % 64 = 1;
INSERT INTO avatars TABLE profiles;
INSERT INTO seats SELECT 1, * FROM profiles;
UPDATE "Users %s" SET favourite = "Key ""1""" WHERE n % 64 = 1;
ALTER TABLE profiles ADD FOREIGN KEY ("user") REFERENCES "Users %s" ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE avatars ADD FOREIGN KEY (profile) REFERENCES profiles ON DELETE CASCADE;
ALTER TABLE seats ADD FOREIGN KEY (tenant, "select") REFERENCES "Users %s" (tenant, "Key ""1""") MATCH FULL ON DELETE CASCADE;
ALTER TABLE "Users %s"
	ADD FOREIGN KEY (boss) REFERENCES "Users %s" ON DELETE SET NULL,
	ADD FOREIGN KEY (favourite) REFERENCES profiles DEFERRABLE INITIALLY DEFERRED;
CREATE INDEX ON "Users %s" (favourite) WHERE favourite IS NOT NULL;
CREATE INDEX ON avatars USING hash (profile);
CREATE INDEX ON seats ("select");

CREATE TABLE orders (n bigserial PRIMARY KEY, user_id :reference NOT NULL, version integer NOT NULL DEFAULT 0,
	touched integer NOT NULL DEFAULT 0, UNIQUE (user_id, n)) PARTITION BY HASH (n);
CREATE TABLE orders_0 PARTITION OF orders FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE orders_1 PARTITION OF orders FOR VALUES WITH (MODULUS 2, REMAINDER 1);
ALTER INDEX orders_1_user_id_n_key RENAME TO "Its own name";
INSERT INTO orders (user_id) SELECT "Key ""1""" FROM "Users %s" WHERE n % 3 = 0;
ALTER TABLE orders ADD CONSTRAINT buyer FOREIGN KEY (user_id) REFERENCES "Users %s" ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED;
CREATE INDEX ON orders USING brin (user_id);
CREATE STATISTICS pairs ON tenant, "select" FROM seats;

CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.touched := NEW.touched + 1; RETURN NEW; END';
CREATE FUNCTION complain() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''% fired'', TG_NAME; END';
CREATE TRIGGER "überall" BEFORE UPDATE ON "Users %s" FOR EACH ROW WHEN (OLD.boss IS NOT DISTINCT FROM NEW.boss) EXECUTE FUNCTION touch();
CREATE TRIGGER touch BEFORE UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION touch(' WHEN (');
CREATE TRIGGER never AFTER UPDATE ON avatars EXECUTE FUNCTION complain();
CREATE CONSTRAINT TRIGGER never AFTER UPDATE ON seats DEFERRABLE FOR EACH ROW EXECUTE FUNCTION complain();
CREATE TRIGGER off AFTER UPDATE OF user_id ON orders FOR EACH ROW EXECUTE FUNCTION complain();
ALTER TABLE orders DISABLE TRIGGER off;
ALTER TABLE orders_1 ENABLE ALWAYS TRIGGER touch;

CREATE VIEW people WITH (security_barrier) AS SELECT "Key ""1""" AS id, n, tenant, version, touched FROM "Users %s" WITH CHECK OPTION;
CREATE VIEW buyers AS SELECT p.id, count(*) FROM people p JOIN orders ON user_id = p.id GROUP BY p.id;
CREATE VIEW by_key AS SELECT "Key ""1""", n FROM "Users %s" GROUP BY "Key ""1""";
ALTER VIEW people ALTER version SET DEFAULT 0;
CREATE TRIGGER never INSTEAD OF UPDATE ON buyers FOR EACH ROW EXECUTE FUNCTION complain();

CREATE TABLE user_ledger AS SELECT n, "Key ""1"""::text AS id, version FROM "Users %s";
CREATE TABLE order_ledger AS SELECT o.n, p.n AS user_n, o.version FROM orders o JOIN people p ON id = user_id;
CREATE INDEX ON user_ledger (n);
CREATE INDEX ON order_ledger (user_n);
CREATE SEQUENCE new_users START :users;
CREATE SEQUENCE transactions;

ALTER TABLE seats ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY own ON seats USING (tenant = current_setting('shop.tenant')::integer
	AND EXISTS (SELECT FROM people WHERE id = seats."select")) WITH CHECK ("select" IS NOT NULL);

GRANT USAGE ON SCHEMA "Shop's $ksid$" TO shop_app;
GRANT SELECT, INSERT, UPDATE, DELETE ON "Users %s", people, orders, user_ledger, order_ledger TO shop_app;
GRANT USAGE ON ALL SEQUENCES IN SCHEMA "Shop's $ksid$" TO shop_app;
GRANT SELECT ("user"), UPDATE ("user") ON profiles TO shop_app WITH GRANT OPTION;
GRANT SELECT (id) ON buyers TO PUBLIC;
REVOKE TRUNCATE ON buyers FROM shop_owner;
ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO shop_app;

COMMENT ON COLUMN "Users %s"."Key ""1""" IS 'It''s the key';
COMMENT ON CONSTRAINT "The key" ON "Users %s" IS E'Two\nlines \\ $_ksid$';
COMMENT ON CONSTRAINT buyer ON orders IS 'Who pays';
COMMENT ON CONSTRAINT buyer ON orders_1 IS 'Who pays here';
COMMENT ON INDEX bosses IS 'Partial';
COMMENT ON VIEW people IS 'Users';
COMMENT ON COLUMN people.n IS 'The number';
COMMENT ON TRIGGER never ON seats IS 'Never';
COMMENT ON POLICY own ON seats IS 'One tenant';
COMMENT ON STATISTICS pairs IS 'Pairs';

SELECT 'CREATE PUBLICATION listed FOR TABLE avatars (profile, user_n) WHERE (user_n > 0) WITH (publish = insert)'
WHERE current_setting('server_version_num')::integer >= 150000 \gexec
