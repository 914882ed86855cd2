/* The same text as a Slurm host list, as LSF's list and as a host file. */
#include "fuzz.h"

#include "base/text.h"
#include "stack/allocation.h"
#include "stack/hostlist.h"

static void require_round_trip(struct arena *arena, string_list hosts)
{
    string_list again = {0};
    REQUIRE(hosts.count <= MOST_HOSTS);
    LIST_EACH (host, hosts)
        REQUIRE(host_name_is_valid(*host));
    if (hosts.count == 0)
        return;
    REQUIRE(!hostlist_expand(arena, hostlist_compress(arena, hosts), &again));
    REQUIRE(text_equal(text_join(arena, hosts, ","), text_join(arena, again, ",")));
}

void fuzz_one(struct arena *arena, const char *text, size_t bytes)
{
    char *const lsf[] = {arena_format(arena, "LSB_MCPU_HOSTS=%s", text), NULL};
    struct allocation allocation;
    string_list hosts = {0};

    if (!hostlist_expand(arena, text, &hosts))
        require_round_trip(arena, hosts);
    if (!hostfile_read(arena, fuzz_file(arena, text, bytes), &hosts))
        require_round_trip(arena, hosts);
    if (!allocation_read(arena, lsf, NULL, &allocation))
        require_round_trip(arena, allocation.hosts);
}
