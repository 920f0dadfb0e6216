/*
 * spelling.h
 *		Other ways to write an ID: TypeIDs and public IDs.
 */
#ifndef KSID_SPELLING_SPELLING_H
#define KSID_SPELLING_SPELLING_H

#include "core/public_id.h"
#include "server.h"

/* typeid.c */

extern void check_prefix(const text *prefix);

/* key.c */

#define KEY_SCHEMA "ksid_secrets"
#define KEY_TABLE_NAME "public_id_key"
#define KEY_TABLE KEY_SCHEMA "." KEY_TABLE_NAME

typedef struct Secret
{
	uint8 bytes[32];
} Secret;

extern void read_secret(Secret *secret);

/* keyring.c */

typedef struct Cipher Cipher;

/* What a call in a query keeps from row to row, so that the key is read once. */
typedef struct Keyring
{
	MemoryContext query;
	MemoryContextCallback at_end;

	/* When the secret was read; the subtransaction is invalid until then. */
	SubTransactionId subtransaction;
	CommandId command;
	Secret secret;

	const Cipher *last_used;
} Keyring;

extern void init_keyring(Keyring *keyring, MemoryContext query);
extern const Secret *secret_of(Keyring *keyring);

/* cipher.c */

extern const Cipher *cipher_for(Keyring *keyring, const text *prefix);
extern void encipher(const Cipher *cipher, const uint8 *id, PublicId *result);
extern bool decipher(const Cipher *cipher, const PublicId *public_id, uint8 *id);

/* inverse.c */

/* A function from an ID to text, and its inverses, which the planner may call in its place. */
typedef struct Inverse
{
	PGFunction spell; /* takes a prefix, if any, and then the ID */

	const char *name;
	PGFunction of_text;
	PGFunction of_array;

	/* If the spelling hides the ID, the function that privileged roles read it with. */
	const char *decoder_name;
	PGFunction decoder;
} Inverse;

extern const Inverse inverses[]; /* ends with one that has no function */

/*
 * If the spelling hides the ID, an inverse's last argument is a null of type
 * internal with this typmod.  The server lets no query pass that type.  Should it
 * ever let a null through, there is still no way to write the typmod.
 */
#define PLANNER_PASS (-2)

#endif /* KSID_SPELLING_SPELLING_H */
