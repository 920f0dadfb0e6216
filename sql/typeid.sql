-- TypeID.

-- From the specification's valid.yml
SELECT typeid_prefix(text), typeid_to_uuid(text),
	typeid_from_uuid(typeid_prefix(text), typeid_to_uuid(text)) = text AS inverse
FROM (VALUES
	('00000000000000000000000000'),
	('7zzzzzzzzzzzzzzzzzzzzzzzzz'),
	('prefix_0123456789abcdefghjkmnpqrs'),
	('prefix_01h455vb4pex5vsknk084sn02q'),
	('pre_fix_00000000000000000000000000')) v(text);

SELECT typeid_prefix(typeid_generate('user')) AS prefix, length(typeid_generate('')) AS shortest,
	length(typeid_generate(repeat('a', 63))) AS longest;
SELECT rises('uuidv7', $$typeid_to_uuid(typeid_generate('user'))$$);

CALL fails($$ typeid_generate('User') $$);
CALL fails($$ typeid_generate('user_') $$);
CALL fails($$ typeid_generate(repeat('a', 64)) $$);
CALL fails($$ typeid_from_uuid('v2', '01890a5d-ac96-774b-bcce-b302099a8057') $$);

CALL fails($$ typeid_to_uuid('') $$);
CALL fails($$ typeid_to_uuid('_01h455vb4pex5vsknk084sn02q') $$);
CALL fails($$ typeid_to_uuid(' user_01h455vb4pex5vsknk084sn02q') $$);
CALL fails($$ typeid_to_uuid(E'pr\u00E9fix_01h455vb4pex5vsknk084sn02q') $$);
CALL fails($$ typeid_to_uuid(repeat('a', 64) || '_01h455vb4pex5vsknk084sn02q') $$);
CALL fails($$ typeid_to_uuid('user_01H455VB4PEX5VSKNK084SN02Q') $$);
CALL fails($$ typeid_to_uuid('user_01h455vb4pex5vsknk084sn02') $$);
CALL fails($$ typeid_to_uuid('user_01h455vb4pex5vsknk084sn02qq') $$);
CALL fails($$ typeid_to_uuid('user_8zzzzzzzzzzzzzzzzzzzzzzzzz') $$);
CALL fails($$ typeid_prefix('user_o1h455vb4pex5vsknk084sn02q') $$);
