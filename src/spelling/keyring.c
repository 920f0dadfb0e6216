/*
 * keyring.c
 *		Reading the key for public IDs once for a whole query.
 *
 * The server copies a condition for each partition, so one query can have thousands
 * of calls.  Each takes the secret from the call that read it last.
 */
#include "postgres.h"

#include "access/xact.h"

#include "spelling/spelling.h"

static const Keyring *last_reader;

static void
forget_reader(void *keyring)
{
	if (last_reader == keyring)
		last_reader = NULL;
}

/* The keyring must be in the query's memory. */
void
init_keyring(Keyring *keyring, MemoryContext query)
{
	*keyring = (Keyring){.query = query, .at_end = {.func = forget_reader, .arg = keyring}};
	MemoryContextRegisterResetCallback(query, &keyring->at_end);
}

/* PL/pgSQL keeps its calls for a whole transaction, which may change the key or undo a change. */
static inline bool
is_current(const Keyring *keyring)
{
	return keyring->command == GetCurrentCommandId(false) &&
		   keyring->subtransaction == GetCurrentSubTransactionId();
}

const Secret *
secret_of(Keyring *keyring)
{
	if (likely(is_current(keyring)))
		return &keyring->secret;

	if (last_reader != NULL && last_reader->query == keyring->query && is_current(last_reader))
		keyring->secret = last_reader->secret;
	else
	{
		Secret secret;

		/* An error can come after a part of the table has been read. */
		read_secret(&secret);
		keyring->secret = secret;
		last_reader = keyring;
	}
	keyring->command = GetCurrentCommandId(false);
	keyring->subtransaction = GetCurrentSubTransactionId();
	return &keyring->secret;
}
