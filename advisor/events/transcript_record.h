/* What each kind of event adds to a transcript. */
#pragma once

#include "events/transcript.h"

#define MOST_PROCESSES (1 << 20)

/* The event's item must lie within the plan. */
void transcript_record(struct transcript *transcript, struct process *process, const cJSON *event);

/* 0 for a member that is missing or no count. */
size_t event_size(const cJSON *event, const char *key);
