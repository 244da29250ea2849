/* Rasters are read by the child program sortie-raster, so that GDAL and its decoders stay out of the daemon.
 * It gets the file as its standard input, and answers on a pipe. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "api/formats/json.h"
#include "api/formats/maps/lines.h"
#include "api/formats/maps/options.h"
#include "api/formats/raster/protocol.h"
#include "models/base/memory.h"

#define PROGRAM "sortie-raster"

bool is_raster(const struct map_source *source)
{
    static const char *const magics[] = {"II*", "II+", "PK\3\4", "PK\5\6", "UHL1", "VOL1", "HDR1"};
    static const char *const grid_words[] = {"ncols",     "nrows",     "xllcorner", "yllcorner",
                                             "xllcenter", "yllcenter", "cellsize"};
    for (size_t i = 0; i < COUNT(magics); i++)
        if (source_starts_with(source, magics[i]))
            return true;
    if (source->size >= 4 && (memcmp(source->data, "MM\0*", 4) == 0 || memcmp(source->data, "MM\0+", 4) == 0))
        return true;
    struct lines lines;
    lines_open(&lines, source);
    lines_next(&lines);
    for (size_t i = 0; i < COUNT(grid_words); i++)
        if (field_is(&lines, 0, grid_words[i]))
            return true;
    return source->size > 0 && raster_has_extension(source->filename);
}

static bool found_beside(const char *neighbour, char program[PATH_MAX])
{
    const char *slash = neighbour ? strrchr(neighbour, '/') : NULL;
    return slash &&
           snprintf(program, PATH_MAX, "%.*s/" PROGRAM, (int)(slash - neighbour), neighbour) < PATH_MAX &&
           access(program, X_OK) == 0;
}

/* Test programs lie elsewhere, and the Makefile tells them in SORTIE where the daemon is. */
static bool find_program(char program[PATH_MAX])
{
    char self[PATH_MAX] = {0};
    return (readlink("/proc/self/exe", self, sizeof self - 1) > 0 && found_beside(self, program)) ||
           found_beside(secure_getenv("SORTIE"), program);
}

/* Returns an error number. The child sees nothing of our environment but where libraries and PROJ's data are.
 */
static int spawn(char *const arguments[], int input, int output, pid_t *child)
{
    static const char *const inherited[] = {"LD_LIBRARY_PATH=", "PROJ_DATA=", "PROJ_LIB="};
    char *environment[COUNT(inherited) + 3] = {"OPENBLAS_NUM_THREADS=1", "PROJ_NETWORK=OFF"};
    size_t count = 2;
    for (char **variable = environ; *variable; variable++)
        for (size_t i = 0; i < COUNT(inherited) && count + 1 < COUNT(environment); i++)
            if (strncmp(*variable, inherited[i], strlen(inherited[i])) == 0)
                environment[count++] = *variable;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int error = posix_spawn(child, arguments[0], &files, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

static FILE *start_child(const struct map_source *source, const char *crs, pid_t *child, struct fault *fault)
{
    char program[PATH_MAX], unit_m[32];
    snprintf(unit_m, sizeof unit_m, "%.17g", option_unit_m(source->options, "height_unit", 0));
    char *arguments[] = {program, SORTIE_VERSION, (char *)source->filename, (char *)crs, unit_m, NULL};
    int ends[2], error = ENOENT;
    if (find_program(program))
        error = pipe2(ends, O_CLOEXEC) == 0 ? 0 : errno;
    if (!error) {
        fcntl(ends[0], F_SETPIPE_SZ, 1 << 20);
        error = spawn(arguments, source->descriptor, ends[1], child);
        close(ends[1]);
        if (!error)
            return fdopen(ends[0], "r");
        close(ends[0]);
    }
    fault_fill(fault, FAULT_INTERNAL, "",
               "Rasters are read by " PROGRAM
               ", which must be installed beside sortie and did not start: %s.",
               strerror(error));
    return NULL;
}

struct reception {
    FILE *from;
    struct raster_grid grid;
    float *heights, *row;
};

static bool receive(struct reception *reception, void *data, size_t size)
{
    return fread(data, 1, size, reception->from) == size;
}

static bool receive_grid(struct reception *reception)
{
    struct raster_grid *grid = &reception->grid;
    if (reception->heights || !receive(reception, grid, sizeof *grid) ||
        !raster_layout_is_sound(grid->layout))
        return false;
    grid->crs[sizeof grid->crs - 1] = '\0';
    size_t cells = (size_t)grid->layout.columns * grid->layout.rows;
    reception->heights = memory_resize(NULL, cells, sizeof(float));
    reception->row = NEW(float, grid->layout.columns);
    for (size_t i = 0; i < cells; i++)
        reception->heights[i] = NAN;
    return true;
}

/* Where tiles overlap, the higher ground counts, and any ground before a void. */
static bool receive_row(struct reception *reception, struct raster_message message)
{
    size_t count = message.size / sizeof(float), columns = (size_t)reception->grid.layout.columns;
    if (!reception->heights || message.row >= (size_t)reception->grid.layout.rows ||
        message.column + count > columns || !receive(reception, reception->row, count * sizeof(float)))
        return false;
    float *heights = reception->heights + message.row * columns + message.column;
    for (size_t i = 0; i < count; i++)
        if (isfinite(reception->row[i]) && !(heights[i] >= reception->row[i]))
            heights[i] = reception->row[i];
    return true;
}

static void receive_refusal(struct reception *reception, enum fault_code code, struct fault *fault)
{
    struct raster_refusal refusal;
    if (!receive(reception, &refusal, sizeof refusal))
        return;
    fault_fill(fault, code, "", "%.*s", (int)sizeof refusal.detail, refusal.detail);
    if (refusal.option[0])
        fault_nest(fault, "/%.*s", (int)sizeof refusal.option, refusal.option);
}

static bool receive_all(struct reception *reception, struct fault *fault)
{
    fault_fill(fault, FAULT_UNSUPPORTED_MAP, "",
               "The raster's reader stopped: the file is damaged, or needs more memory or more than %d s to "
               "read. Save it again as a tiled GeoTIFF.",
               RASTER_MAX_SECONDS);
    struct raster_message message;
    while (receive(reception, &message, sizeof message)) {
        if (message.type == RASTER_END)
            return reception->heights != NULL;
        if (message.type == RASTER_UNSUPPORTED || message.type == RASTER_TOO_LARGE)
            receive_refusal(
                reception, message.type == RASTER_TOO_LARGE ? FAULT_TOO_LARGE : FAULT_UNSUPPORTED_MAP, fault);
        if (!(message.type == RASTER_GRID && receive_grid(reception)) &&
            !(message.type == RASTER_ROW && receive_row(reception, message)))
            break;
    }
    return false;
}

struct world *read_raster(const struct map_source *source, struct fault *fault)
{
    const char *crs = "";
    pid_t child;
    struct reception reception = {0};
    if (!option_crs(source->options, &crs, fault) ||
        !(reception.from = start_child(source, crs, &child, fault)))
        return NULL;
    bool received = receive_all(&reception, fault);
    fclose(reception.from);
    kill(child, SIGKILL);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    free(reception.row);
    if (!received) {
        free(reception.heights);
        return NULL;
    }
    const struct raster_grid *grid = &reception.grid;
    const char *reference = json_get_text(source->options, "height_reference");
    return world_of_heights(grid->layout, reception.heights, grid->crs[0] ? grid->crs : NULL,
                            reference ? strcmp(reference, "ellipsoid") == 0 : grid->above_ellipsoid, fault);
}
