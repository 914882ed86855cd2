#include "network/host_discovery.h"

#include "base/text.h"
#include "launch/launch.h"
#include "shared/base/clock.h"

struct host_discovery {
    struct transcript transcript;
    size_t answers;
    double idle_limit;
    double last_progress;
};

static void take_event(void *context, const struct process *process, const cJSON *event)
{
    struct host_discovery *discovery = context;
    (void)process;
    discovery->answers += text_equal(json_text(event, KEY_EVENT), EVENT_LISTENING);
    discovery->last_progress = clock_seconds();
}

static void on_line(void *context, const char *line)
{
    transcript_add_line(&((struct host_discovery *)context)->transcript, line);
}

static double deadline(void *context)
{
    const struct host_discovery *discovery = context;
    const size_t size = discovery->transcript.launch_size;
    return size > 0 && discovery->answers >= size
               ? 0
               : discovery->last_progress + discovery->idle_limit;
}

process_list host_discovery(struct probe_driver *driver)
{
    struct host_discovery discovery = {.idle_limit = driver->quiet_timeout,
                                       .last_progress = clock_seconds()};
    const struct process_watcher watcher = {
        .on_line = on_line, .deadline = deadline, .context = &discovery};
    const char *nonce = NULL;
    string_list command = launch_command(
        driver, (struct deadlines){.step = driver->start_timeout, .start = driver->start_timeout},
        &nonce);

    /* With no peers, it opens no port. */
    launch_add_option(driver->arena, &command, "reach", "1");
    transcript_begin(&discovery.transcript, driver->arena, nonce, 1);
    discovery.transcript.listener =
        (struct event_listener){.take = take_event, .context = &discovery};
    launch_run(driver, command, (settings){0}, &watcher);
    transcript_end(&discovery.transcript);

    LIST_EACH (fact, discovery.transcript.facts)
        facts_add(driver->arena, &driver->facts, fact->name, fact->value);
    return discovery.transcript.processes;
}
