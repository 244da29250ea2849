/* The training job, for every task. It keeps the learning curve and the checkpoints, and writes the model. */
#include <string.h>

#include "api/formats/json.h"
#include "api/formats/safetensors.h"
#include "api/formats/schema.h"
#include "api/jobs/model_store.h"
#include "api/jobs/training_options.h"
#include "models/base/memory.h"

#define CHECKPOINT_PERIOD_S 10

static const struct training_options *const tasks[] = {&dqn_training_options, &follow_training_options,
                                                       &landing_training_options};

const struct training_options *training_options_named(const char *task)
{
    for (size_t i = 0; task && i < COUNT(tasks); i++)
        if (strcmp(tasks[i]->task->name, task) == 0)
            return tasks[i];
    return NULL;
}

void training_bind_hidden(json_t *options, int *widths, int *count)
{
    json_t *list = json_object_get(options, "hidden");
    if (list) {
        *count = (int)lesser((double)json_array_size(list), NETWORK_MAX_LAYERS - 1);
        for (int i = 0; i < *count; i++)
            widths[i] = (int)json_number_value(json_array_get(list, i));
        return;
    }
    list = json_array();
    for (int i = 0; i < *count; i++)
        json_array_append_new(list, json_integer(widths[i]));
    json_object_set_new(options, "hidden", list);
}

struct opened_training {
    const struct job_context *context;
    const struct training_options *binding;
    void *options;
    struct training training;
    struct model checkpoint;
    json_t *curve;
    double checkpoint_due_s;
};

static bool read_options(struct opened_training *opened, json_t *options, struct fault *fault)
{
    const struct training_options *binding = opened->binding;
    if (!schema_check(binding->schema, options, fault))
        return false;
    if (json_get_text(options, "model") &&
        !(opened->training.initial = model_open_option(opened->context, options, binding->task, fault)))
        return false;
    opened->training.options = opened->options = binding->read(opened->context, options, fault);
    return opened->options;
}

/* The caller closes it either way. */
static bool open_training(const struct job_context *context, json_t *request, struct opened_training *opened,
                          struct fault *fault)
{
    *opened = (struct opened_training){context, training_options_named(json_get_text(request, "task"))};
    opened->training.seed = (uint64_t)json_get_number(request, "seed", 1);
    if (read_options(opened, json_object_get(request, "options"), fault))
        return true;
    fault_nest(fault, "/options");
    return false;
}

static void close_training(struct opened_training *opened)
{
    if (opened->options && opened->binding->release)
        opened->binding->release(opened->context, opened->options);
    else
        free(opened->options);
    model_close(opened->context, opened->training.initial);
    model_clear(&opened->checkpoint);
    json_decref(opened->curve);
}

static void list_maps(struct job_ticket *ticket, const json_t *ids)
{
    for (size_t i = 0; i < json_array_size(ids); i++)
        job_ticket_add_map(ticket, json_string_value(json_array_get(ids, i)));
}

static bool accept_training(const struct job_context *context, json_t *request, struct job_ticket *ticket,
                            struct fault *fault)
{
    struct opened_training opened;
    bool accepted = open_training(context, request, &opened, fault);
    if (accepted) {
        const json_t *options = json_object_get(request, "options");
        ticket->working_bytes = opened.binding->task->working_bytes(opened.options);
        list_maps(ticket, json_object_get(options, "maps"));
        list_maps(ticket, json_object_get(options, "test_maps"));
    }
    close_training(&opened);
    return accepted;
}

static void put_json(struct model *model, const char *name, const json_t *value)
{
    struct bytes text = {0};
    json_print(value, &text);
    model_put_text(model, name, text.data);
    bytes_clear(&text);
}

/* Each event holds the whole curve, since a client that joins late gets only the last. */
static void send_curve(const struct opened_training *opened)
{
    json_t *data = json_pack("{so sb}", "curve", json_deep_copy(opened->curve), "resumed",
                             opened->training.checkpoint != NULL);
    opened->context->emit(opened->context, "curve", data);
}

static void add_point(void *listener, const struct figures *point)
{
    struct opened_training *opened = listener;
    json_array_append_new(opened->curve, json_of_figures(point));
    send_curve(opened);
}

static void send_event(void *listener, const char *name, const struct figures *data)
{
    const struct job_context *context = ((struct opened_training *)listener)->context;
    context->emit(context, name, json_of_figures(data));
}

static bool wants_checkpoint(void *listener)
{
    return clock_seconds() >= ((struct opened_training *)listener)->checkpoint_due_s;
}

static bool save_checkpoint(void *listener, struct model *state, struct fault *fault)
{
    struct opened_training *opened = listener;
    struct bytes file = {0};
    put_json(state, "curve", opened->curve);
    safetensors_write(state, &file);
    bool saved = opened->context->save_checkpoint(opened->context, &file, fault);
    bytes_clear(&file);
    opened->checkpoint_due_s = clock_seconds() + CHECKPOINT_PERIOD_S;
    /* A store that is full or away for a while is no reason to throw the training away. */
    return saved || fault->code == FAULT_UNAVAILABLE || fault->code == FAULT_STORAGE_FULL;
}

static bool next_advice(void *listener, void *advice)
{
    const struct opened_training *opened = listener;
    json_t *body = opened->binding->read_advice ? opened->context->take_advice(opened->context) : NULL;
    if (!body)
        return false;
    opened->binding->read_advice(body, advice);
    json_decref(body);
    return true;
}

static bool resume(struct opened_training *opened, struct fault *fault)
{
    struct bytes file = {0};
    if (!opened->context->load_checkpoint(opened->context, &file, fault))
        return false;
    struct fault unreadable; /* then the training starts over */
    if (file.size && safetensors_read(file.data, file.size, &opened->checkpoint, &unreadable)) {
        const char *curve = model_text(&opened->checkpoint, "curve");
        opened->curve = curve ? json_parse(curve, strlen(curve), &unreadable) : NULL;
    }
    bytes_clear(&file);
    if (opened->curve) {
        opened->training.checkpoint = &opened->checkpoint;
        send_curve(opened);
    } else {
        opened->curve = json_array();
    }
    return true;
}

static bool report(const struct opened_training *opened, const json_t *request, struct model *model,
                   const struct figures *figures, struct job_output *output, struct fault *fault)
{
    json_t *evaluation = json_of_figures(figures), *recipe = json_deep_copy(request);
    json_object_del(recipe, "name");
    model_put_text(model, "task", opened->binding->task->name);
    put_json(model, "request", recipe);
    put_json(model, "evaluation", evaluation);
    json_decref(recipe);
    safetensors_write(model, &output->model_file);
    output->summary = json_pack("{ss ss so}", "model", opened->context->job_id, "task",
                                opened->binding->task->name, "evaluation", evaluation);
    output->result = json_copy(output->summary);
    json_object_set_new(output->result, "resumed", json_boolean(opened->training.checkpoint));
    json_object_set(output->result, "curve", opened->curve);

    struct model written = {0};
    bool is_sound = model_decode(output->model_file.data, output->model_file.size, &written, fault);
    model_clear(&written);
    return is_sound ||
           fault_at(fault, FAULT_INVALID_REQUEST, "/options",
                    "Training diverged, and left weights that are not finite. Lower the learning rate.");
}

static bool run_training(const struct job_context *context, json_t *request, struct job_output *output,
                         struct fault *fault)
{
    struct opened_training opened;
    struct model model = {0};
    struct figures evaluation = {0};
    bool trained = open_training(context, request, &opened, fault) && resume(&opened, fault);
    if (trained) {
        struct training *training = &opened.training;
        *training =
            (struct training){training->seed,       training->options, &context->watch, training->initial,
                              training->checkpoint, &opened,           add_point,       send_event,
                              wants_checkpoint,     save_checkpoint,   next_advice};
        opened.checkpoint_due_s = clock_seconds() + 1; /* the first comes early */
        trained = opened.binding->task->train(training, &model, &evaluation, fault) &&
                  report(&opened, request, &model, &evaluation, output, fault);
    }
    figures_clear(&evaluation);
    model_clear(&model);
    close_training(&opened);
    return trained;
}

static bool takes_advice(const json_t *request)
{
    return training_options_named(json_get_text(request, "task"))->read_advice;
}

const struct job_kind training_job = {
    .name = "training",
    .schema = "TrainingRequest",
    .is_background = true,
    .takes_advice = takes_advice,
    .accept = accept_training,
    .run = run_training,
};
