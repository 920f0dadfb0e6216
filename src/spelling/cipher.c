/*
 * cipher.c
 *		The cryptography of public IDs, all of which is OpenSSL's.
 *
 *		k     = HMAC-SHA256(secret, prefix)
 *		block = AES-128(first half of k, ID)
 *		tag   = the first 30 bits of AES-128(second half of k, block)
 *
 * This can never change, since public IDs live on in other people's links.
 * Each input is a single block, so AES needs no mode and no padding.
 */
#include "postgres.h"

#ifdef USE_OPENSSL
#include <openssl/evp.h>
#include <openssl/hmac.h>
#endif

#include "spelling/spelling.h"

#ifdef USE_OPENSSL

#define AES_BYTES 16

struct Cipher
{
	bool is_ready;
	Secret secret;
	size_t prefix_len;
	char prefix[TYPEID_MAX_PREFIX_LEN];
	EVP_CIPHER_CTX *forward;
	EVP_CIPHER_CTX *backward;
	EVP_CIPHER_CTX *tagger;
};

/* Setting up a cipher costs twenty times as much as using it, so a backend keeps the latest. */
static Cipher ciphers[64];
static size_t next_to_replace;

static void
require(bool succeeded)
{
	if (!succeeded)
		ereport(ERROR,
				errcode(ERRCODE_INTERNAL_ERROR),
				errmsg("OpenSSL could not compute a public ID"));
}

static void
set_aes_key(EVP_CIPHER_CTX **aes, const uint8 *key, bool forward)
{
	if (*aes == NULL)
		*aes = EVP_CIPHER_CTX_new();
	require(*aes != NULL && EVP_CipherInit_ex(*aes, EVP_aes_128_ecb(), NULL, key, NULL, forward));
}

static void
apply_aes(EVP_CIPHER_CTX *aes, const uint8 *in, uint8 *out)
{
	require(EVP_Cipher(aes, out, in, AES_BYTES) > 0);
}

static void
set_up(Cipher *cipher, const Secret *secret, const char *prefix, size_t len)
{
	uint8 keys[2 * AES_BYTES];

	cipher->is_ready = false;
	require(HMAC(EVP_sha256(), secret, sizeof(Secret), (const uint8 *) prefix, len, keys, NULL) !=
			NULL);
	set_aes_key(&cipher->forward, keys, true);
	set_aes_key(&cipher->backward, keys, false);
	set_aes_key(&cipher->tagger, keys + AES_BYTES, true);

	cipher->secret = *secret;
	cipher->prefix_len = len;
	memcpy(cipher->prefix, prefix, len);
	cipher->is_ready = true;
}

static inline bool
is_for(const Cipher *cipher, const Secret *secret, const char *prefix, size_t len)
{
	return cipher->is_ready && cipher->prefix_len == len &&
		   memcmp(cipher->prefix, prefix, len) == 0 &&
		   memcmp(&cipher->secret, secret, sizeof(Secret)) == 0;
}

static const Cipher *
find_cipher(const Secret *secret, const char *prefix, size_t len)
{
	Cipher *cipher;

	for (cipher = ciphers; cipher < ciphers + lengthof(ciphers); cipher++)
	{
		if (is_for(cipher, secret, prefix, len))
			return cipher;
	}
	if (typeid_check_prefix(prefix, len).status != PARSE_OK)
		return NULL;

	cipher = &ciphers[next_to_replace++ % lengthof(ciphers)];
	set_up(cipher, secret, prefix, len);
	return cipher;
}

/* NULL if the prefix breaks the rules.  The result is good until the next call. */
const Cipher *
cipher_for(Keyring *keyring, const text *prefix)
{
	const char *data = VARDATA_ANY(prefix);
	size_t len = VARSIZE_ANY_EXHDR(prefix);
	const Secret *secret = secret_of(keyring);

	if (keyring->last_used == NULL || !is_for(keyring->last_used, secret, data, len))
		keyring->last_used = find_cipher(secret, data, len);
	return keyring->last_used;
}

static uint32
tag_of(const Cipher *cipher, const uint8 *block)
{
	uint8 whole[AES_BYTES];

	apply_aes(cipher->tagger, block, whole);
	return load_be32(whole) >> (32 - PUBLIC_ID_TAG_BITS);
}

void
encipher(const Cipher *cipher, const uint8 *id, PublicId *result)
{
	apply_aes(cipher->forward, id, result->block);
	result->tag = tag_of(cipher, result->block);
}

/* Returns false if the tag is wrong. */
bool
decipher(const Cipher *cipher, const PublicId *public_id, uint8 *id)
{
	if (public_id->tag != tag_of(cipher, public_id->block))
		return false;
	apply_aes(cipher->backward, public_id->block, id);
	return true;
}

#else

const Cipher *
cipher_for(Keyring *keyring, const text *prefix)
{
	ereport(ERROR,
			errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("public IDs are not supported by this build"),
			errdetail("They need a server that was built with OpenSSL."));
}

void
encipher(const Cipher *cipher, const uint8 *id, PublicId *result)
{
	elog(ERROR, "there is no cipher without OpenSSL");
}

bool
decipher(const Cipher *cipher, const PublicId *public_id, uint8 *id)
{
	elog(ERROR, "there is no cipher without OpenSSL");
}

#endif
