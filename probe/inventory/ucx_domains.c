#include "inventory/ucx_domains.h"

#include "runtime/loader.h"
#include "shared/base/heap.h"
#include "shared/protocol/facts.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <uct/api/uct.h>

struct uct {
    ENTRY_POINT(uct_query_components);
    ENTRY_POINT(uct_component_query);
    ENTRY_POINT(uct_release_component_list);
};

/* A component with no domain, such as a GPU's without a device, is loaded but of no use. */
static char *add_if_usable(const struct uct *uct, uct_component_h component, char *names)
{
    uct_component_attr_t attributes = {.field_mask = UCT_COMPONENT_ATTR_FIELD_NAME |
                                                     UCT_COMPONENT_ATTR_FIELD_MD_RESOURCE_COUNT};
    if (uct->uct_component_query(component, &attributes) != UCS_OK ||
        attributes.md_resource_count == 0)
        return names;
    char *longer = heap_format("%s%s%s", names, *names ? "," : "", attributes.name);
    free(names);
    return longer;
}

void ucx_report_domains(struct reporter *reporter, const struct gpu_backend *backend)
{
    void *library = dlopen("libuct.so.0", RTLD_LAZY | RTLD_NOLOAD);
    struct uct uct;
    uct_component_h *components = NULL;
    unsigned count = 0;

    if (!library || !LOAD_ENTRY_POINT(library, &uct, uct_query_components) ||
        !LOAD_ENTRY_POINT(library, &uct, uct_component_query) ||
        !LOAD_ENTRY_POINT(library, &uct, uct_release_component_list) ||
        uct.uct_query_components(&components, &count) != UCS_OK)
        return;
    char *names = heap_zeroed(1, 1);
    for (unsigned i = 0; i < count; i++)
        names = add_if_usable(&uct, components[i], names);
    uct.uct_release_component_list(components);
    REPORT(reporter, EVENT_FACTS, TEXT(FACT_UCX_DOMAINS, names),
           YES_NO(FACT_UCX_GPU_DOMAIN, strstr(names, backend->id)));
    free(names);
}
