/* Finding part of a name among a million. The index holds every run of one to three characters of each name,
 * in lower case and written in hexadecimal, so that neither database finds any syntax in them. A search asks
 * it for the jobs that have all the runs of the text, and LIKE then confirms each. */
#include <locale.h>
#include <sodium.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "models/base/memory.h"
#include "storage/internal.h"

enum { LONGEST_GRAM = 3, MOST_QUERY_GRAMS = 32 };

static locale_t unicode;

static void load_unicode(void)
{
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

char *search_fold(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_unicode);
    locale_t before = uselocale(unicode);
    size_t room = strlen(name) + 1;
    wchar_t *wide = NEW(wchar_t, room);
    char *folded = NEW(char, 4 * room);
    if (mbstowcs(wide, name, room) == (size_t)-1) {
        memcpy(folded, name, room);
    } else {
        for (wchar_t *letter = wide; *letter; letter++)
            *letter = (wchar_t)towlower((wint_t)*letter);
        wcstombs(folded, wide, 4 * room);
    }
    uselocale(before);
    free(wide);
    return folded;
}

char *search_pattern(const char *search)
{
    char *folded = search_fold(search);
    struct bytes pattern = {0};
    bytes_add_text(&pattern, "%");
    for (const char *letter = folded; *letter; letter++)
        bytes_printf(&pattern, strchr("%_!", *letter) ? "!%c" : "%c", *letter);
    bytes_add_text(&pattern, "%");
    free(folded);
    return pattern.data;
}

static const char *next_character(const char *text)
{
    do
        text++;
    while ((*text & 0xc0) == 0x80);
    return text;
}

/* Adds the first runs that have this many characters, and says whether there were any. */
static bool add_grams(struct bytes *grams, const char *text, int length, size_t most)
{
    const char *end = text;
    for (int i = 1; i < length && *end; i++)
        end = next_character(end);
    size_t count = 0;
    for (; *end && count < most; text = next_character(text), count++) {
        end = next_character(end);
        size_t size = (size_t)(end - text);
        if (grams->size)
            bytes_add(grams, " ", 1);
        sodium_bin2hex(bytes_extend(grams, 2 * size), 2 * size + 1, (const unsigned char *)text, size);
    }
    return count;
}

char *search_query(const char *search)
{
    char *folded = search_fold(search);
    struct bytes grams = {0};
    for (int length = LONGEST_GRAM; length && !add_grams(&grams, folded, length, MOST_QUERY_GRAMS);)
        length--;
    free(folded);
    return grams.data;
}

static void run_with_grams(struct sql *db, const char *statement, int64_t job, const char *folded_name)
{
    struct bytes grams = {0};
    for (int length = 1; length <= LONGEST_GRAM; length++)
        add_grams(&grams, folded_name, length, SIZE_MAX);
    if (grams.size)
        SQL(db, statement, INTEGER(job), TEXT(grams.data));
    bytes_clear(&grams);
}

void search_add(struct sql *db, int64_t job, const char *folded_name)
{
    run_with_grams(db,
                   sql_is_postgres(db) ? "INSERT INTO job_search VALUES ($1, string_to_array($2, ' '))"
                                       : "INSERT INTO job_search (rowid, grams) VALUES ($1, $2)",
                   job, folded_name);
}

void search_remove(struct sql *db, int64_t job, const char *folded_name)
{
    run_with_grams(db,
                   sql_is_postgres(db)
                       ? "DELETE FROM job_search WHERE rowid = $1"
                       : "INSERT INTO job_search (job_search, rowid, grams) VALUES ('delete', $1, $2)",
                   job, folded_name);
}
