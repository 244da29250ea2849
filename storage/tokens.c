/* Bearer tokens. Each is 256 random bits, so one fast hash is enough to keep it out of the database. */
#include <sodium.h>
#include <stdio.h>
#include <string.h>

#include "storage/internal.h"

#define PREFIX "sortie_"
#define TOKEN_COLUMNS "name, read_only, created, revoked"

enum { HASH_SIZE = 2 * crypto_generichash_BYTES + 1 };

struct new_token {
    const char *name;
    bool read_only;
    char hash[HASH_SIZE];
};

static void hash_secret(const char *secret, char hash[HASH_SIZE])
{
    unsigned char digest[crypto_generichash_BYTES];
    crypto_generichash(digest, sizeof digest, (const unsigned char *)secret, strlen(secret), NULL, 0);
    sodium_bin2hex(hash, HASH_SIZE, digest, sizeof digest);
}

static void add_token(struct sql *db, struct store *store, void *argument)
{
    (void)store;
    const struct new_token *token = argument;
    SQL(db, "INSERT INTO token (hash, name, read_only, created) VALUES ($1, $2, $3, $4)", TEXT(token->hash),
        TEXT(token->name), INTEGER(token->read_only), INTEGER(wall_clock_us()));
    if (db->violated_constraint)
        sql_fail(db, FAULT_CONFLICT, "A token named %s exists. Revoke it first, or choose another name.",
                 token->name);
}

bool store_add_token(struct store *store, const char *name, bool read_only, char secret[TOKEN_SIZE],
                     struct fault *fault)
{
    size_t length = 0;
    while ((unsigned char)name[length] >= ' ')
        length++;
    if (!length || name[length] || length >= TOKEN_NAME_SIZE)
        return fault_set(fault, FAULT_INVALID_REQUEST,
                         "A token's name has 1 to %d bytes, and no control characters.", TOKEN_NAME_SIZE - 1);
    unsigned char bits[32];
    char digits[2 * sizeof bits + 1];
    randombytes_buf(bits, sizeof bits);
    snprintf(secret, TOKEN_SIZE, PREFIX "%s", sodium_bin2hex(digits, sizeof digits, bits, sizeof bits));
    struct new_token token = {.name = name, .read_only = read_only};
    hash_secret(secret, token.hash);
    return store_write(store, add_token, &token, fault);
}

static void revoke_token(struct sql *db, struct store *store, void *name)
{
    (void)store;
    SQL(db, "UPDATE token SET revoked = $2 WHERE name = $1 AND revoked = 0", TEXT(name),
        INTEGER(wall_clock_us()));
    if (!db->changed)
        sql_refuse(db, FAULT_NOT_FOUND, "No token in use is named %s. `sortie token list` shows them.",
                   (const char *)name);
}

bool store_revoke_token(struct store *store, const char *name, struct fault *fault)
{
    return store_write_deletion(store, revoke_token, (void *)name, fault);
}

static struct token token_from_row(struct sql *db)
{
    struct token token = {
        .read_only = sql_integer(db, 1), .created_us = sql_integer(db, 2), .revoked_us = sql_integer(db, 3)};
    snprintf(token.name, sizeof token.name, "%s", sql_text(db, 0));
    return token;
}

bool store_list_tokens(struct store *store, void (*visit)(const struct token *token), struct fault *fault)
{
    struct sql *db = store_borrow(store, fault);
    if (!db)
        return false;
    SQL(db, "SELECT " TOKEN_COLUMNS " FROM token ORDER BY created");
    while (sql_row(db)) {
        struct token token = token_from_row(db);
        visit(&token);
    }
    return store_return(store, db, fault);
}

bool store_check_token(struct store *store, const char *secret, enum access *access, struct token *token,
                       struct fault *fault)
{
    struct sql *db = store_borrow(store, fault);
    if (!db)
        return false;
    bool granted = false;
    if (*secret) {
        char hash[HASH_SIZE];
        hash_secret(secret, hash);
        SQL(db, "SELECT " TOKEN_COLUMNS " FROM token WHERE hash = $1 AND revoked = 0", TEXT(hash));
        granted = sql_row(db);
    }
    if (granted) {
        *token = token_from_row(db);
        *access = ACCESS_GRANTED;
    } else {
        SQL(db, "SELECT 1 FROM token LIMIT 1");
        *access = sql_row(db) ? ACCESS_REFUSED : ACCESS_OPEN;
    }
    return store_return(store, db, fault);
}
