#include "planners/training.h"

void training_add_point(const struct training *training, struct figures *point)
{
    if (training->on_point)
        training->on_point(training->listener, point);
    figures_clear(point);
}

void training_show(const struct training *training, const char *event, struct figures *data)
{
    if (training->on_event)
        training->on_event(training->listener, event, data);
    figures_clear(data);
}

bool training_checkpoint_due(const struct training *training)
{
    return training->wants_checkpoint && training->wants_checkpoint(training->listener);
}

bool training_save_checkpoint(const struct training *training, struct model *state, struct fault *fault)
{
    bool saved = training->on_checkpoint(training->listener, state, fault);
    model_clear(state);
    return saved;
}

bool training_take_advice(const struct training *training, void *advice)
{
    return training->next_advice && training->next_advice(training->listener, advice);
}
