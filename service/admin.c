/* `sortie token`, `sortie backup` and `sortie move`. */
#include <string.h>

#include "service/commands.h"

int report_fault(const struct fault *fault)
{
    fprintf(stderr, "sortie: %s%s%s\n", fault->pointer, *fault->pointer ? ": " : "", fault->detail);
    int status = fault_http_status(fault->code);
    return status == 400 || status == 422 ? EXIT_BAD_REQUEST : EXIT_FAILED;
}

static void print_token(const struct token *token)
{
    char created[TIME_TEXT_SIZE];
    time_format(token->created_us, created);
    if (!token->revoked_us)
        printf("%s\t%s\t%s\n", token->name, token->read_only ? "read-only" : "read-write", created);
}

static bool add_token(struct store *store, const char *name, bool read_only, struct fault *fault)
{
    char secret[TOKEN_SIZE];
    if (!store_add_token(store, name, read_only, secret, fault))
        return false;
    puts(secret);
    return true;
}

int token_command(const struct options *options)
{
    char **words = options->arguments.items;
    bool is_named = options->arguments.count == 2;
    bool adds = is_named && strcmp(words[0], "add") == 0,
         revokes = is_named && strcmp(words[0], "revoke") == 0;
    struct fault fault;
    if (!adds && !revokes && (is_named || strcmp(words[0], "list") != 0)) {
        fault_fill(&fault, FAULT_INVALID_REQUEST, "",
                   "Say `token add NAME`, `token list` or `token revoke NAME`.");
        return report_fault(&fault);
    }
    struct store *store = open_store(options, false, true, &fault);
    if (!store && adds && fault.code == FAULT_NOT_FOUND &&
        (store = open_store(options, false, false, &fault)))
        fprintf(stderr,
                "sortie: Made a new store in %s. Only a daemon with that --data asks for this token.\n",
                options->data);
    bool done = store && (adds      ? add_token(store, words[1], options->read_only, &fault)
                          : revokes ? store_revoke_token(store, words[1], &fault)
                                    : store_list_tokens(store, print_token, &fault));
    store_close(store);
    return done ? EXIT_SUCCESS : report_fault(&fault);
}

int backup_command(const struct options *options)
{
    struct fault fault;
    struct store *store = open_store(options, false, true, &fault);
    bool done = store && store_backup(store, options->arguments.items[0], &fault);
    store_close(store);
    return done ? EXIT_SUCCESS : report_fault(&fault);
}

int move_command(const struct options *options)
{
    struct fault fault;
    if (!options->database) {
        fault_fill(&fault, FAULT_INVALID_REQUEST, "",
                   "Name the PostgreSQL database to fill with --database URL.");
        return report_fault(&fault);
    }
    struct options in_folder = *options;
    in_folder.database = NULL;
    /* Exclusive, since what a running daemon accepted meanwhile would be left behind. */
    struct store *from = open_store(&in_folder, true, true, &fault);
    struct store *to = from ? open_store(options, false, false, &fault) : NULL;
    bool done = to && store_copy(from, to, &fault);
    store_close(to);
    store_close(from);
    if (done)
        printf("Copied the store in %s to PostgreSQL. The folder is as it was.\n", options->data);
    return done ? EXIT_SUCCESS : report_fault(&fault);
}
