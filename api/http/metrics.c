/* Handlers that tell of the service itself. */
#include "api/http/metrics.h"

#include <inttypes.h>
#include <stdio.h>

#include "api/formats/json.h"
#include "api/mavlink/link.h"

static const double bucket_bounds_s[DURATION_BUCKETS] = {0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 600};

void histogram_add(struct histogram *histogram, double seconds)
{
    int bucket = 0;
    while (bucket < DURATION_BUCKETS && seconds > bucket_bounds_s[bucket])
        bucket++;
    histogram->counts[bucket]++;
    histogram->total_us += (uint64_t)(1e6 * seconds);
}

void histogram_print(const struct histogram *histogram, const char *name, const char *labels,
                     struct bytes *out)
{
    if (!histogram->total_us)
        return;
    uint64_t count = 0;
    for (int bucket = 0; bucket < DURATION_BUCKETS; bucket++) {
        count += histogram->counts[bucket];
        bytes_printf(out, "%s_bucket{%s,le=\"%g\"} %" PRIu64 "\n", name, labels, bucket_bounds_s[bucket],
                     count);
    }
    count += histogram->counts[DURATION_BUCKETS];
    bytes_printf(out, "%s_bucket{%s,le=\"+Inf\"} %" PRIu64 "\n", name, labels, count);
    bytes_printf(out, "%s_sum{%s} %.6f\n", name, labels, 1e-6 * (double)histogram->total_us);
    bytes_printf(out, "%s_count{%s} %" PRIu64 "\n", name, labels, count);
}

void metric_print_head(const char *name, const char *type, const char *help, struct bytes *out)
{
    bytes_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

void gauge_print(const char *name, const char *help, double value, struct bytes *out)
{
    metric_print_head(name, "gauge", help, out);
    bytes_printf(out, "%s %.15g\n", name, value);
}

static size_t operation_count(void)
{
    size_t count = 0;
    while (operations[count].method)
        count++;
    return count;
}

void http_metrics_add(struct http_metrics *metrics, const struct operation *operation, int status,
                      double seconds)
{
    size_t row = operation ? (size_t)(operation - operations) : operation_count();
    metrics->operations[row].answers[status / 100]++;
    histogram_add(&metrics->operations[row].durations, seconds);
}

static const char *labels_of(const struct operation *operation, char *labels, size_t size)
{
    snprintf(labels, size, "method=\"%s\",route=\"%s\"", operation->method ? operation->method : "other",
             operation->method ? operation->path : "other");
    return labels;
}

static void print_http_metrics(const struct http_metrics *metrics, struct bytes *out)
{
    char labels[96];
    size_t last_row = operation_count();
    metric_print_head("sortie_http_requests_total", "counter", "Requests answered.", out);
    for (size_t row = 0; row <= last_row; row++) {
        for (int hundreds = 1; hundreds < STATUS_CLASSES; hundreds++) {
            uint64_t count = metrics->operations[row].answers[hundreds];
            if (count)
                bytes_printf(out, "sortie_http_requests_total{%s,status=\"%dxx\"} %" PRIu64 "\n",
                             labels_of(&operations[row], labels, sizeof labels), hundreds, count);
        }
    }
    metric_print_head("sortie_http_request_seconds", "histogram", "Time to an answer, waits included.", out);
    for (size_t row = 0; row <= last_row; row++)
        histogram_print(&metrics->operations[row].durations, "sortie_http_request_seconds",
                        labels_of(&operations[row], labels, sizeof labels), out);
    gauge_print("sortie_http_connections", "Open connections.", metrics->connections, out);
    gauge_print("sortie_http_followers", "Requests that wait for a job or stream its events.",
                metrics->followers, out);
}

bool get_metrics(struct call *call, struct fault *fault)
{
    struct bytes *out = &call->document.body;
    int64_t waiting, running;
    if (!store_count_jobs(call->api->store, "accepted", &waiting, fault) ||
        !store_count_jobs(call->api->store, "running", &running, fault))
        return false;
    gauge_print("sortie_jobs_waiting", "Jobs in the store's queue.", (double)waiting, out);
    gauge_print("sortie_jobs_running", "Jobs that run, in any process.", (double)running, out);
    call->api->add_metrics(call->api, out);
    print_http_metrics(call->metrics, out);
    call->document.media_type = "text/plain; version=0.0.4; charset=utf-8";
    return true;
}

bool get_health(struct call *call, struct fault *fault)
{
    int64_t running;
    if (!store_count_jobs(call->api->store, "running", &running, fault))
        return hide_store_fault(call, fault);
    return call_answer(call, json_pack("{ss ss}", "status", "ok", "version", SORTIE_VERSION));
}

bool get_access(struct call *call, struct fault *fault)
{
    (void)fault;
    const struct token *token = &call->token;
    return call_answer(call,
                       json_pack("{so sb}", "token", *token->name ? json_of_text(token->name) : json_null(),
                                 "read_only", token->read_only));
}

bool list_links(struct call *call, struct fault *fault)
{
    (void)fault;
    json_t *links = json_array();
    for (size_t i = 0; i < call->api->link_count; i++)
        json_array_append_new(links, link_describe(call->api->links[i]));
    return call_answer(call, json_pack("{so sn}", "links", links, "next"));
}
