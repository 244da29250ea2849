/* GDAL reads a word in an Esri ASCII grid as height 0, and ignores heights past the number in the header. */
#include <cpl_vsi.h>
#include <ctype.h>

#include "api/formats/raster/tile.h"

struct words {
    VSILFILE *file;
    char buffer[65536];
    size_t next, size;
};

static bool next_word(struct words *words, char *word, size_t room)
{
    size_t length = 0;
    for (;;) {
        if (words->next == words->size) {
            words->next = 0;
            words->size = VSIFReadL(words->buffer, 1, sizeof words->buffer, words->file);
            if (words->size == 0)
                break;
        }
        char letter = words->buffer[words->next++];
        if ((unsigned char)letter <= ' ' && length > 0)
            break;
        if ((unsigned char)letter > ' ' && length + 1 < room)
            word[length++] = letter;
    }
    word[length] = '\0';
    return length > 0;
}

static bool is_height(const char *word)
{
    return (!word[strspn(word, "0123456789+-.,eE")] && strpbrk(word, "0123456789")) || EQUAL(word, "nan");
}

void tile_check_ascii_grid(const struct tile *tile)
{
    if (!EQUAL(GDALGetDriverShortName(GDALGetDatasetDriver(tile->dataset)), "AAIGrid"))
        return;
    struct words words = {.file = VSIFOpenL(GDALGetDescription(tile->dataset), "rb")};
    char word[64];
    size_t count = 0, columns = (size_t)tile->layout.columns;
    while (words.file && next_word(&words, word, sizeof word)) {
        if (is_height(word))
            count++;
        else if (count == 0 && isalpha((unsigned char)word[0]))
            next_word(&words, word, sizeof word); /* the value of a header line */
        else
            refuse(RASTER_UNSUPPORTED, "",
                   "%s has \"%s\" in row %zu, column %zu. Write a void as the NODATA_value.", tile->name,
                   word, count / columns + 1, count % columns + 1);
    }
    if (count != columns * (size_t)tile->layout.rows)
        refuse(RASTER_UNSUPPORTED, "", "%s is cut short or damaged: it holds %zu heights for %zu x %d cells.",
               tile->name, count, columns, tile->layout.rows);
    VSIFCloseL(words.file);
}
