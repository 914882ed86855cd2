/* When a later entry overrules an earlier one. */
#pragma once

#include "store/entry.h"

/* Whether `later` measured again, and no less widely, what `earlier` saw this finding in. */
bool entry_overrules(const struct entry *later, const struct entry *earlier,
                     const struct stored_finding *finding);

/* Whether nothing is lost if `earlier` goes. */
bool entry_replaces(const struct entry *later, const struct entry *earlier);
