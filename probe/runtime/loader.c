#include "runtime/loader.h"

#include <dlfcn.h>
#include <string.h>

bool loader_bind(void *library, const char *symbol, void *slot)
{
    void *address = dlsym(library, symbol);
    memcpy(slot, &address, sizeof address);
    return address != NULL;
}

const char *loader_path_of(void *library, const char *symbol)
{
    void *address = dlsym(library, symbol);
    Dl_info info;
    return address && dladdr(address, &info) ? info.dli_fname : NULL;
}
