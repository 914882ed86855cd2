#include "runtime/reporter.h"

#include "shared/base/heap.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#define HEADER_FORMAT                                                                  \
    "{\"" KEY_NONCE "\":\"%s\",\"" KEY_PROCESS "\":\"%016" PRIx64 "\",\"" KEY_SEQUENCE \
    "\":%u,\"" KEY_EVENT "\":\"%s\""

void reporter_init(struct reporter *reporter, const char *nonce)
{
    reporter->nonce = nonce;
    atomic_init(&reporter->sequence, 0);
    if (getentropy(&reporter->process, sizeof reporter->process) != 0) {
        perror("mpidoctor-probe: getentropy");
        exit(EXIT_FAILURE);
    }
}

/* `line` has room for the seal and a newline after its `length` bytes. */
static void seal_and_write(char *line, size_t length)
{
    event_seal(line, length, line + length);
    length += EVENT_SEAL_BYTES;
    line[length++] = '\n';
    while (write(STDOUT_FILENO, line, length) < 0 && errno == EINTR)
        continue;
}

void reporter_emit(struct reporter *reporter, const char *event, const struct field *fields)
{
    cJSON *object = cJSON_CreateObject();
    for (const struct field *field = fields; field->key; field++) {
        if (field->is_number)
            cJSON_AddNumberToObject(object, field->key, (double)field->number);
        else if (field->text)
            cJSON_AddStringToObject(object, field->key, field->text);
    }
    char *body = cJSON_PrintUnformatted(object);
    if (body) {
        const int members = (int)(strlen(body) - strlen("{}"));
        char *line = heap_format(HEADER_FORMAT "%s%.*s%*s", reporter->nonce, reporter->process,
                                 reporter->sequence++, event, members ? "," : "", members, body + 1,
                                 (int)EVENT_SEAL_BYTES, "");
        seal_and_write(line, strlen(line) - EVENT_SEAL_BYTES);
        free(line);
    }
    cJSON_free(body);
    cJSON_Delete(object);
}

void reporter_emit_without_heap(struct reporter *reporter, const char *event,
                                const struct field *fields)
{
    char line[PIPE_BUF];
    const size_t room = sizeof line - EVENT_SEAL_BYTES - 1;
    size_t length = (size_t)snprintf(line, room, HEADER_FORMAT, reporter->nonce, reporter->process,
                                     reporter->sequence++, event);

    for (const struct field *field = fields; field->key && length < room; field++) {
        char *end = line + length;
        if (field->is_number)
            length +=
                (size_t)snprintf(end, room - length, ",\"%s\":%lld", field->key, field->number);
        else if (field->text)
            length +=
                (size_t)snprintf(end, room - length, ",\"%s\":\"%s\"", field->key, field->text);
    }
    if (length >= room)
        abort();
    seal_and_write(line, length);
}
