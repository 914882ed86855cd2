#include "inventory/ucx_domains.h"

#include "shared/protocol/facts.h"

void ucx_report_domains(struct reporter *reporter, const struct gpu_backend *backend)
{
    (void)backend;
    REPORT(reporter, EVENT_FACTS, TEXT(FACT_UCX_DOMAINS, "not asked: built without uct.h"));
}
